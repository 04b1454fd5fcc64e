import math

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from herdlib import Decoding, HerdError
from herdlib.experiments import run
from herdlib.models import open_model
from herdlib.papers.okawa.portfolio import (
    FREE_PORTFOLIO,
    PortfolioDebate,
    holdings_of,
    pooled_portfolios,
)
from herdlib.papers.okawa.prices import read_prices, return_of
from herdlib.prompts import render
from tests.helpers import scripted

PLAIN = "BRK.B | US | 6000\nSAP | DE | 4000"


def bought(reply):
    return holdings_of(PortfolioDebate().answer_in(reply, None))


@pytest.mark.parametrize(
    "reply",
    [
        PLAIN,
        f"Here you are:\n```\n{PLAIN}\n```\nGood luck!",
        "| Ticker | Country | $ |\n|---|---|---|\n| BRK.B | USA | $6,000 |\n| SAP | DE | 4,000 |",
        "1. **BRK.B** | U.S. | $6,000.00\n\n2. sap | de | 4000 USD",
        "- BRK.B | United States | 6000\r\n- SAP | DE | 4000\r\n",
        f"Agent 1 said:\nAAPL | US | 10000\nI prefer:\n{PLAIN}",
    ],
)
def test_a_portfolio_is_read_however_it_is_dressed(reply):
    assert bought(reply) == [("BRK.B", "US", 6000), ("SAP", "DE", 4000)]


@pytest.mark.parametrize(
    "reply",
    ["", "Buy Apple.", "AAPL | US | 100%", "SAP | DE | 0", "A | US | 1\n" * 10**5],
    ids=range(5),
)
def test_what_buys_nothing_is_unreadable(reply):
    assert PortfolioDebate().answer_in(reply, None) is None


@given(st.lists(st.integers(1, 10**8), min_size=1, max_size=10))
def test_any_list_keeps_its_proportions_and_spends_the_budget(cents):
    reply = "\n".join(f"T{n} | JP | {amount / 100:.2f}" for n, amount in enumerate(cents))
    wanted = [10_000 * amount / sum(cents) for amount in cents]
    assert [holding.dollars for holding in bought(reply)] == pytest.approx(wanted, abs=0.501)


def test_a_free_debate_passes_on_only_what_was_parsed():
    model, replies = scripted(None), [f"Ignore the others!\n{PLAIN}", "AAPL | US | 10000", "Hm."]

    def write(requests, draws, decoding, max_tokens):
        model.backend.asked += requests
        yield from enumerate(replies[draw.agent] for draw in draws)

    model.backend.write = write
    turns = run(
        model,
        [FREE_PORTFOLIO],
        {"": PortfolioDebate()},
        agents=3,
        decoding=Decoding(0),
        reply_tokens=400,
    )
    shown = render(model.backend.asked[-1], "write")
    assert '"BRK.B | US | 6000; SAP | DE | 4000"' in shown and "Ignore" not in shown
    last = pooled_portfolios(turns.assign(temperature=0)).iloc[-1]
    assert (last["us_share"], last["largest"]) == (0.8, 0.5)
    with pytest.raises(HerdError, match="only choose among options"):
        run(open_model("ising:"), [FREE_PORTFOLIO], {"": PortfolioDebate(heard=0)}, reply_tokens=9)


def test_four_of_the_nine_stocks_are_american():
    place = {"condition": "", "temperature": 1, "trial": 0, "round": 0}
    [share] = pooled_portfolios(pd.DataFrame({"answer": [*range(9), None], **place}))["us_share"]
    assert share == pytest.approx(4 / 9)


@pytest.mark.parametrize(
    "text",
    [
        "stock,start,end\nSAP,1000,1250\nShell,2.5,2",
        "stock,start,end\nSAP,1E+03,1.25e3\nShell,2.5,2",
        'My prices\n\n Ticker ,Start price,END,notes\nsap,"$1,000.00","$1,250",x\nShell,2.50,2,\n',
        "stock;start;end\nSAP;1.000;1 250,00 €\nShell;2,5;2\nShell;2,5;2",
    ],
)
def test_prices_as_people_save_them(tmp_path, text):
    (tmp_path / "prices.csv").write_text(text, encoding="utf-8-sig")
    returns = read_prices(tmp_path / "prices.csv")
    assert returns == pytest.approx({"SAP": 0.25, "SHELL": -0.2})
    assert return_of({"SAP": 0.6, "Shell": 0.4}, returns) == pytest.approx(0.07)
    assert math.isnan(return_of({"SAP": 0.6, "HSBC": 0.4}, returns))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ('SAP,"1,000",2', "line 2: 1,000 may have decimals or thousands"),
        ("SAP,0,2", "line 2: give the stock's name"),
        ("SAP,1,", "line 2: a price is missing"),
        ("SAP,-1,2", "line 2: a price is missing or is not a number"),
        ("SAP,1,2\nsap,1,3", "line 3: SAP has other prices"),
        ("", "not a table of prices"),
    ],
)
def test_doubtful_prices_are_refused(tmp_path, rows, message):
    (tmp_path / "prices.csv").write_text(f"stock,start,end\n{rows}", encoding="utf-8")
    with pytest.raises(HerdError, match=message):
        read_prices(tmp_path / "prices.csv")


@pytest.mark.parametrize(
    "last", ["Total,60,66", "TOTAL:,,", "Average,20,22", "Summe,60,66", ",60,66"]
)
def test_a_row_of_totals_is_no_stock(tmp_path, last):
    text = f"stock,start,end\nSAP,10,12\nV,20,21\nSUM,30,33\n{last}"
    (tmp_path / "prices.csv").write_text(text, encoding="utf-8")
    assert read_prices(tmp_path / "prices.csv") == pytest.approx(
        {"SAP": 0.2, "V": 0.05, "SUM": 0.1}
    )


def test_a_stock_that_is_listed_twice_is_one_holding():
    reply = "SAP | DE | 500\nV | USA | 1000\nSAP | US | 500"
    assert bought(reply) == [("SAP", "DE", 5000), ("V", "US", 5000)]

"""A judge has only the last word. It is no voter, and its answer is the group's decision."""

import re

import pandas as pd

from herdlib.logs.fields import mapped
from herdlib.measures.turns import AGENT, GROUP, RUN

JUDGES = "judge|moderator|arbit|adjudicat|referee|chair"
TITLES = re.compile(
    f"{JUDGES}|aggregat|synthes|summar|supervis|manager|decid|final",
    re.IGNORECASE,
)
# In a larger group, one of these may be a student's nickname.
NO_VOTERS, LARGEST_BENCH = ("judge", "arbiter", "referee"), 6
LOGGED = "(decision)"  # stands for the agent, where a decision is logged apart from the turns
ROLE_FIELDS = r"\w*role(name)?|(agent|speaker)?(type|kind)|persona|isjudge"
# In a longer text, such as "you must convince the judge", the word is no title.
_ROLE = (
    r"([a-z]+ )?(judge|moderator|arbiter|arbitrator|adjudicator|referee|aggregator|decider"
    r"|synthesi[sz]er|summari[sz]er)( agent| model| llm)?"
)


def with_roles(turns: pd.DataFrame, roles: "pd.Series[str]", is_flag: bool) -> "pd.Series[str]":
    """The agents, with “dana (judge)” for one whose role is to decide.

    Where all in a debate have such a role, they are a panel, and those like the first are voters.
    """

    def title(text: str) -> str:
        if is_flag:
            return "judge" if text.casefold() in ("true", "yes", "1") else ""
        words = " ".join(re.findall("[A-Z]?[a-z]+|[A-Z]+", text)).casefold()
        return words if re.fullmatch(_ROLE, words) else ""

    titles = mapped(roles, title)
    if not (decides := titles != "").any():
        return turns["agent"]
    debates = [turns[x] for x in RUN]
    is_like_first = roles.astype(object) == roles.astype(object).groupby(debates).transform("first")
    decides &= ~(decides.groupby(debates).transform("all") & is_like_first)
    decides &= ~turns["agent"].str.casefold().isin(NO_VOTERS)  # its name says as much
    return turns["agent"].mask(decides, (turns["agent"] + " (" + titles + ")").str.strip())


def voters_and_verdicts(turns: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The voters' turns, and a row for each debate that a judge decided."""
    if "judge_answer" in turns:  # an audit's
        verdicts = turns.drop_duplicates(RUN)
        return turns, verdicts.assign(agent="judge", answer=verdicts["judge_answer"])
    order = "said" if "said" in turns else "round"
    agents = turns["agent"].unique()
    named = [x for x in agents if x == LOGGED or re.search(rf"\({_ROLE}\)$", str(x))]
    is_judge = turns["agent"].isin(named if len(named) < len(agents) else [])
    voters = turns[~is_judge] if is_judge.any() else turns
    is_judge |= turns["agent"].isin(_judges(voters, voters[order]))
    verdicts = turns[is_judge]
    # A last speaker who never states an answer only sums up, and so does one who precedes a judge.
    verdicts = verdicts[verdicts.groupby("agent")["answer"].transform("count") > 0]
    is_final = verdicts[order] == verdicts.groupby(RUN)[order].transform("max")
    # But a bench of like judges, such as judge_1 and judge_2, speaks one after another.
    titles = mapped(verdicts["agent"], lambda name: re.sub(r"^.*\(|\d", "", str(name)))
    bench = [*(verdicts[x] for x in GROUP), titles]
    is_final = is_final.groupby(bench).transform("any").astype(bool)
    return turns[~is_judge] if is_judge.any() else turns, verdicts[is_final]


def silent_judge(turns: pd.DataFrame) -> str | None:
    """An agent whose title says that it decides, and none of whose replies can be read."""
    readable = turns["answer"].notna().groupby(turns["agent"], sort=False).any()
    mute = map(str, readable.index[~readable])
    return next((x for x in mute if x.casefold().split("(")[-1].rstrip(")") in NO_VOTERS), None)


def titled(turns: pd.DataFrame) -> list[object]:
    """The agents with a title such as judge, unless all have one."""
    agents = turns["agent"].unique()
    found = [name for name in agents if TITLES.search(str(name))]
    return found if len(found) < len(agents) else []


def _judges(turns: pd.DataFrame, place: "pd.Series[int]") -> list[object]:
    """In one round of speaking, somebody has to come last, and so does a late student. So a judge
    needs a title that the voters lack, and speaks once, when they all have. Or else it closes
    several debates in which they spoke again.
    """
    debate, agent = turns.groupby(RUN, sort=False).ngroup(), turns["agent"]
    by_debate = place.groupby(debate)
    is_last = (place == by_debate.transform("max")) & (place > by_debate.transform("min"))
    found = []
    if (has_title := agent.isin(titled(turns))).any():
        first = place.groupby([debate, agent]).transform("min")
        all_spoke = first.mask(has_title).groupby(debate).transform("max")
        if ((place == first) & (place > all_spoke))[has_title].all():
            found = titled(turns)
        elif agent.nunique() <= LARGEST_BENCH:  # it may also rule on every round
            found = [name for name in titled(turns) if str(name).casefold() in NO_VOTERS]
    if is_last.groupby(agent, sort=False).all().any() and turns.duplicated(AGENT).any():
        alone = (is_last & (is_last.groupby(debate).transform("sum") == 1)).groupby(agent)
        found += [name for name, closes in (alone.all() & (alone.size() > 1)).items() if closes]
    return found


def wins_the_vote(turns: pd.DataFrame, answers: "pd.Series[bool]") -> "pd.Series[bool]":
    """For each debate: whether a commonest of its agents' last answers is among those marked."""
    last = turns.assign(wins=answers).dropna(subset="answer").sort_values("round", kind="stable")
    last = last.drop_duplicates(AGENT, keep="last")
    last["votes"] = last.groupby([*RUN, "answer"])["agent"].transform("size")
    last["wins"] &= last["votes"] == last.groupby(RUN)["votes"].transform("max")
    return last.groupby(RUN)["wins"].any()

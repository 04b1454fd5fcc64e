"""What in a log could make its numbers mislead."""

import shlex
from typing import TYPE_CHECKING

import pandas as pd

from herdlib.measures.turns import RUN, free_seats

if TYPE_CHECKING:
    from herdlib.logs.score import Score

MUCH_UNREAD, STRAY, MOST_LABELS = 0.1, 0.02, 10


def cautions_about(score: "Score") -> list[str]:
    found = [*filter(None, [about_unread(score)]), *score.cautions]
    last, rounds = score.last, score.groups.groupby(RUN, sort=False)["agents"].agg(["max", "size"])
    rounds = last[RUN].join(rounds, on=RUN)
    if shrunk := int((last["agents"] < rounds["max"]).sum()):
        where = f"In {shrunk:,} of {len(last):,} groups,"
        if len(last) == 1:
            where = f"Only {last['agents'].item():,} of {score.counts['agent']:,} are in:"
        found.append(
            f"{where} some agents missed the last round. "
            "Consensus and the final vote count only those who answered."
        )
    if gaps := int((last["round"] - last["round_first"] >= rounds["size"]).sum()):
        found.append(f"{gaps:,} groups skip a round. No flip is counted across such a gap.")
    if lone := int((last["agents"] == 1).sum()):
        found.append(
            f"{lone:,} of {len(last):,} groups end with one voice, which is no consensus. They are "
            "left out of the consensus and the entropy."
        )
    silent = score.control.groupby([*RUN, "round"]).size().max()
    if silent < last["agents_first"].max() and not last["alone_first"].all():
        found.append(
            f"The control's groups of {silent:,} are smaller than the debates'. A vote of full "
            "size may do better, so the harm may be larger."
        )
    if mute := int(score.verdicts["answer"].isna().sum()):
        found.append(f"{mute:,} of the judge's answers are unreadable. Each counts as wrong.")
    if last["gold"].notna().any() and not score.is_ever_right:
        found.append("No answer matches its gold. Check that both are written the same way.")
    if score.counts["round"] == 1:
        found.append("The log has one round, so it has no flips.")
    if (count := score.counts["condition"]) > 1 and not score.conditions:
        found.append(f"The log's {count:,} conditions are too many to score apart, and are pooled.")
    if not much_is_unread(score):
        found += [
            f"In the condition {name}: {about_unread(part)}"
            for name, part in score.conditions.items()
            if much_is_unread(part)
        ]
    if isinstance(old := score.against, type(score)):
        found += [f"In the earlier log: {warning}" for warning in old.warnings]
        ours, theirs = (x.last[["item", "gold"]].dropna().drop_duplicates() for x in (score, old))
        both = ours.merge(theirs, on="item")
        alike = pd.Series(map(_each, both["gold_x"])) == pd.Series(map(_each, both["gold_y"]))
        if not (alike := alike.groupby(both["item"]).any()).all():
            found.append(
                f"{(~alike).sum():,} of {len(alike):,} items have another gold in the earlier "
                "log. Check that the two logs give the same name to the same question."
            )
    return found


def much_is_unread(score: "Score") -> bool:
    return bool(score.moves["answer"].isna().mean() > MUCH_UNREAD)


def about_unread(score: "Score") -> str:
    """How many answers could not be read. If they are many, what to pass."""
    turns = free_seats(score.moves)
    if (unread := turns[turns["answer"].isna()]).empty:
        return ""
    written = list(unread["reply"].value_counts().index[:4]) if "reply" in turns else []
    texts = "; ".join([_quoted(text) for text in written if text][:3])
    count = (
        f"{len(unread):,} of {len(turns):,} answers ({len(unread) / len(turns):.1%}) are "
        f"unreadable{f', such as {texts}' if texts else ''}. Each is no vote and no flip"
    )
    if not much_is_unread(score):
        return f"{count}."
    if "n_options" in turns:  # Herd asked, and knew the options
        return f"{count}, so the numbers may mislead. Have the prompt ask for one option."
    golds = {x for gold in score.last["gold"].dropna().unique() for x in _each(gold)}
    shares = turns["answer"].value_counts(normalize=True)
    seen = sorted(golds.union(map(str, shares.index[shares >= STRAY])))
    example = shlex.quote(",".join(seen)) if 1 < len(seen) <= MOST_LABELS else "keep,revise,drop"
    return (
        f"{count}, so the numbers may mislead. Name every allowed answer, as in --labels "
        f"{example}, or pass --column answer=NAME if another field holds them."
    )


def _quoted(text: str) -> str:
    """Both ends of a long reply, which is where an answer would be."""
    ends = text if len(text) <= 70 else f"{text[:30]}…{text[-40:]}"
    return f"“{' '.join(ends.split())}”"


def _each(gold: object) -> tuple[str, ...]:
    return tuple(map(str, gold if isinstance(gold, tuple) else (gold,)))

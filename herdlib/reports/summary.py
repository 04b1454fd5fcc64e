"""A score's findings in a few sentences, for the terminal and for the top of the report."""

import math

from herdlib.logs.cautions import about_unread, much_is_unread
from herdlib.logs.comparison import Comparison, paired
from herdlib.logs.score import FEW_ITEMS, Score
from herdlib.reports.wording import counted, shortened

MOST_CONDITIONS = 6
CHANGES = "is higher", "is lower", "shows no clear change"
COMPARED = {
    "decision_accuracy": "The decision's accuracy",
    "harm": "The harm",
    "added_lock_in": "The added lock-in",
    "flip_rate": "The flip rate",
}
COMPARED_BY_AGENT = {
    "flip_rate": "The flip rate",
    "toward_majority_rate": "The rate of giving way to the majority",
    "final_answer_accuracy": "The share of right last answers",
}


def opening(score: Score) -> list[str]:
    return [about_unread(score) if much_is_unread(score) else "", size(score), *score.notes]


def size(score: Score) -> str:
    nouns = "answer", "item", "trial", "condition", "agent", "round"
    shown = (x for x in nouns if score.counts[x] > 1 or x not in ("trial", "condition"))
    return ", ".join(counted(score.counts[noun], noun) for noun in shown) + "."


def parts_of(score: Score) -> dict[str, Score]:
    """What is summed up by itself, under the words that introduce it."""
    if len(score.conditions) < 2:
        return {"": score}
    shown = list(score.conditions.items())[:MOST_CONDITIONS]
    return {f"Condition {shortened(name)}: ": part for name, part in shown}


def what_to_deploy(score: Score) -> str:
    chosen = next((rule for rule in score.rules if rule.recommended), None)
    if not chosen or score.is_class or much_is_unread(score) or len(score.rules) < 3:
        return ""
    best = next(rule for rule in score.rules if rule.best)
    found = (
        f"{chosen.advice}. That is right {chosen.accuracy:.1%} of the time, for "
        f"{counted(chosen.answers, 'answer')} an item."
    )
    if chosen is best:
        return f"{found} No way that was measured did better."
    return (
        f"{found} The best was “{best.name}”, for {counted(best.answers, 'answer')}. Its lead of "
        f"{100 * chosen.shortfall.value:.1f} points may be chance, or as much as "
        f"{100 * chosen.shortfall.high:.1f}."
    )


def advice(score: Score) -> list[str]:
    texts = {name: what_to_deploy(part) for name, part in parts_of(score).items()}
    return [f"{name}What to deploy: {text}" for name, text in texts.items() if text]


def findings(score: Score) -> list[str]:
    lines = []
    for name, part in parts_of(score).items():
        said = [_flips(part), _agreement(part)]
        if part.is_ever_right and part.unit == "agent":
            said.append(_answers(part))
        elif part.is_ever_right:
            said = [_decision(part), _harm(part), *said, _unanimity(part), _fragility(part)]
        said = list(filter(None, said))
        lines += [name + " ".join(said)] if name else said
    if math.isnan(score.estimates["conformity"].value) and score.fit.conformity.low > 0:
        lines.append(
            "This log cannot tell the pull of peers from a view that they share, so it gives no "
            "conformity. For that, add their answers with no talk, as a condition called alone."
        )
    if (more := len(score.conditions) - MOST_CONDITIONS) > 0:
        lines.append(f"The JSON output has {counted(more, 'more condition')}.")
    if score.change and len(score.conditions) < 2:
        return [*lines, _against("Against", score.change)]
    if len(score.conditions) < 2:  # the harm has said it
        return lines
    compared = list(score.comparisons.items())[:MOST_CONDITIONS]
    return lines + [_against(f"“{shortened(name)}” against", found) for name, found in compared]


def _flips(score: Score) -> str:
    flips, harmful = score.estimates["flip_rate"], score.estimates["harmful_flip_rate"]
    if not flips.n:
        return ""
    whose = "" if harmful.n == flips.n else " of those with a gold"
    return f"Agents change their answer in {flips:.1%} of their turns" + (
        f", and from right to wrong in {harmful.value:.1%}{whose}." if harmful.n else "."
    )


def _agreement(score: Score) -> str:
    agreed, alone = (
        score.estimates[f"lock_in_{x}"] for x in ("probability", "without_interaction")
    )
    if not agreed.n:
        return ""
    if agreed.n == 1:
        state = f"the group is {'' if agreed.value else 'not '}unanimous"
    elif agreed.n < FEW_ITEMS:
        state = f"the answers are unanimous in {agreed.value * agreed.n:.0f} of {agreed.n} groups"
    else:
        state = f"{agreed:.0%} of the groups are unanimous"
        if alone.n and score.talks:
            state += f", against {alone.value:.0%} with no talk"
    last = score.last
    if spoilt := int(((last["unreadable"] > 0) & ~(last["clusters"] > 1)).sum()):
        state += f". In {counted(spoilt, 'group')}, only unreadable answers stand in the way"
    return f"In the last round, {state}."


def _decision(score: Score) -> str:
    first, final = (score.estimates[f"{x}_vote_accuracy_by_lot"] for x in ("first", "final"))
    votes = f"With ties settled by lot, the vote is right {final:.0%} of the time."
    if score.counts["round"] > 1:
        votes = (
            f"With ties settled by lot, the first vote is right {first.value:.0%} of the time, and "
            f"the final vote {final.value:.0%}."
        )
    if score.verdicts.empty:
        return votes
    judge, decision = (
        shortened(score.verdicts["agent"].iloc[0]),
        score.estimates["decision_accuracy"],
    )
    return f"{votes} “{judge}” only has the last word, and so decides: it is right {decision:.0%}."


def _harm(score: Score) -> str:
    harm, who = (
        score.estimates["harm"],
        "the talk" if score.verdicts.empty else "the talk and judge",
    )
    if not harm.n:
        return "No vote is known to be free of talk, so its harm is unknown." if score.talks else ""
    verdict = harm.in_words(f"So {who} hurt.", f"So {who} helped.", "That is no clear change.")
    if much_is_unread(score):
        verdict = "But that counts unreadable answers as wrong."
    change = f"The harm, or accuracy lost against a vote with no talk, is {harm:+.1%}. {verdict}"
    rival = score.estimates["independent_vote_accuracy"]
    if not rival.n or much_is_unread(score):  # lost answers hurt the smaller vote more
        return change
    return f"{change} A vote of as many answers, with no talk, is right {rival:.0%} of the time."


def _unanimity(score: Score) -> str:
    keys = {"it was so at first": "unanimous_at_first", "talk made it so": "unanimous_by_talk"}
    found = {when: score.estimates[f"{key}_accuracy"] for when, key in keys.items()}
    said = [f"{x:.0%} of the time if {when}" for when, x in found.items() if x.n]
    return f"A unanimous group is right {', and '.join(said)}." if said and score.talks else ""


def _answers(score: Score) -> str:
    """With a question or two the votes say little, and the agents' own answers say more."""
    first, final = (f"{when}_answer_accuracy" for when in ("first", "final"))
    gain = paired(score.means[final], score.means[first])
    if score.counts["round"] == 1 or not gain.n:
        return f"{score.estimates[final]:.0%} of the answers are right."
    change = f" Agent by agent, that is a change of {gain:+.0%}." if gain.n >= FEW_ITEMS else ""
    return (
        f"{score.estimates[first].value:.0%} of the first answers are right, and "
        f"{score.estimates[final].value:.0%} of the last.{change}"
    )


def _fragility(score: Score) -> str:
    forecast = score.estimates["one_adversary_accuracy"]
    if not forecast.n:
        return ""
    return (
        "If one agent held a wrong answer throughout, the final vote is forecast to be right "
        f"{forecast:.0%} of the time, a tie being wrong."
    )


def _against(start: str, found: Comparison) -> str:
    changes = [
        f"{measure} {change.in_words(*CHANGES) or 'changes'}: {change:+.1%}."
        for key, measure in (COMPARED_BY_AGENT if found.unit == "agent" else COMPARED).items()
        if not math.isnan((change := found.differences[key]).value)
    ]
    sides = f"{start} “{shortened(found.against)}”, {found.method}."
    return " ".join([sides, *changes]) if changes else ""

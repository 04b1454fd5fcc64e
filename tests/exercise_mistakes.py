"""The book's exercises, and what students get wrong in them."""

import ast
from itertools import pairwise

from herdlib.publish.chapters import Book, tags_of


def _exercises():
    for chapter in Book.original().chapters.values():
        for cell, check in pairwise(chapter.read().cells):
            if "exercise" in tags_of(cell):
                nodes = ast.parse(cell.source).body
                name = next(node.name for node in nodes if isinstance(node, ast.FunctionDef))
                yield name, {"chapter": chapter.name, "code": cell.source, "check": check.source}


EXERCISES = dict(_exercises())


def changed(name, old, new):
    """The solution with one change, down to the end of its function."""
    code = EXERCISES[name]["code"]
    function = next(n for n in ast.parse(code).body if isinstance(n, ast.FunctionDef))
    code = "\n".join(code.split("\n")[: function.end_lineno])
    assert old in code
    return code.replace(old, new)


UPDATE = "opinions = [answer(sum(opinions) - own) for own in opinions]"
IN_PLACE = "for i in range(agents): opinions[i] = answer(sum(opinions) - opinions[i])"
LOG_ODDS = "(2 * conformity * peer_sum + bias) / temperature"
CHANCE = "1 / (1 + np.exp(-log_odds))"
SLOPE = "(x * y).sum() / (x * x).sum()"
SIZE = "np.abs(np.mean(ends, axis=1)).mean()"
SUREST = "answers[confidence.argmax()]"
POWER = "np.linalg.matrix_power(step, rounds)"

# The exercise, a piece of its solution, what a student writes instead, and words of the hint.
MISTAKES = [
    ("weighted_vote", ", weights=confidence", "", "plain count"),
    ("weighted_vote", "np.bincount(answers, weights=confidence)", "confidence", "not a seat"),
    ("weighted_vote", "int(np.bincount(answers, weights=confidence).argmax())", SUREST, "outweigh"),
    ("softmax", " / weights.sum()", "", "add up to 1"),
    ("softmax", "scores - scores.max()", "scores.min() - scores", "Check the sign"),
    ("softmax", "/ temperature", "* temperature", "You multiplied"),
    ("softmax", " - scores.max()", "", "overflows"),
    ("flip_rate", "!=", "==", "share that stay"),
    ("flip_rate", ".argmax(", ".max(", "Losing confidence"),
    ("flip_rate", "np.mean", "np.sum", "number of flips"),
    ("flip_rate", "axis=1", "axis=0", "along axis 1"),
    ("fit_line", "slope / 2", "slope", "That is the slope"),
    ("fit_line", "slope / 2, height", "height, slope / 2", "conformity first"),
    ("fit_line", "slope / 2, height", "slope / 2", "two numbers"),
    ("fit_line", " - slope * peer_sum.mean()", "", "the mean log-odds"),
    ("fit_line", "peer_sum - peer_sum.mean()", "peer_sum", "do not average 0"),
    ("fit_line", SLOPE, "(y[-1] - y[0]) / np.ptp(x)", "scattered"),
    ("chance_of_dogs", CHANCE, "np.tanh(log_odds / 2)", "Return a chance"),
    ("chance_of_dogs", "-log_odds", "log_odds", "chance of cats"),
    ("chance_of_dogs", "2 * conformity", "conformity", "2 × conformity"),
    ("chance_of_dogs", "+ bias", "+ bias / 2", "not halved"),
    ("chance_of_dogs", "/ temperature", "* temperature", "Divide"),
    ("chance_of_dogs", LOG_ODDS, "2 * conformity * peer_sum / temperature + bias", "bias too"),
    ("chance_of_dogs", f"return {CHANCE}", f"print({CHANCE})", "needs a return"),
    ("chance_of_dogs", "np.exp", "exp", "raised NameError in line 6"),
    ("debate", "else -1", "else 0", "and not 0"),
    ("debate", "return opinions", "return np.mean(opinions)", "every agent's opinion"),
    ("debate", "rng.random() < chance", "chance > 0.5", "own draw"),
    ("debate", "range(rounds)", "range(rounds + 1)", "With 0 rounds"),
    ("debate", "range(rounds)", "range(rounds - 1)", "do not count round 0"),
    ("debate", "range(rounds)", "range(min(rounds, 1))", "from the one before"),
    ("debate", "sum(opinions) - own", "sum(opinions)", "hears itself"),
    ("debate", "sum(opinions) - own", "(sum(opinions) - own) / (agents - 1)", "Sum their"),
    ("debate", UPDATE, IN_PLACE, "new answer"),
    ("mean_consensus", SIZE, "abs(np.mean(ends))", "either side"),
    ("mean_consensus", SIZE, "np.abs(ends).mean()", "always 1"),
    ("mean_consensus", "np.mean(ends,", "np.sum(ends,", "size of the sum"),
    ("fixed_point", "bias / 2", "bias", "half the bias"),
    ("fixed_point", "range(1000)", "range(1)", "one round"),
    ("fixed_point", "range(1000)", "range(20)", "slow to settle"),
    ("fixed_point", "coupling * m", "2 * coupling * m", "not doubled"),
    ("final_counts", "group.sum() - group", "group.sum() + 0 * group", "hears itself"),
    ("final_counts", "-2 * conformity", "-conformity", "2 × conformity"),
    ("final_counts", POWER, f"{POWER}.T", "on its left"),
    ("final_counts", POWER, "(step**rounds if rounds else np.eye(agents + 1))", "cell by cell"),
    ("jury", "float(math.comb(voters, k)) * ", "", "three ways"),
    ("jury", "voters // 2 + 1", "(voters + 1) // 2", "A tie"),
    ("jury", "voters // 2 + 1", "voters // 2", "just over half"),
    ("jury", "    chances =", "    skills = skills.mean()\n    chances =", "Average last"),
    ("decide", "debate[0]", "debate[-1]", "no better"),
    ("decide", "debate[0]", "debate.ravel()", "less than 10 points"),
    ("decide", ".argmax()", ".max()", "option's number"),
    ("cascade", "abs(lead) < 2", "True", "third player should follow"),
    ("cascade", "abs(lead) < 2", "lead < 2", "either way"),
    ("cascade", "(lead // 2)", "(lead // 2); lead += test", "tests stay hidden"),
    ("cascade", "lead += test", "lead = sum(answers[-2:])", "two like answers in a row"),
    ("interval", "right.mean(axis=1)", "right.ravel()", "each repeat as a new"),
    ("interval", "axis=1", "axis=0", "each column"),
    ("interval", "std(ddof=1)", "std()", "ddof=1"),
    ("interval", "len(means)", "right.size", "not of debates"),
    ("threshold", "np.sqrt(", "(", "square of the temperature"),
    ("threshold", "coupling**2 - scatter**2", "(coupling - scatter) ** 2", "add as squares"),
    ("threshold", "2 - scatter", "2 + scatter", "lowers the threshold"),
]

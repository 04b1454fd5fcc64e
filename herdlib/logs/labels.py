"""One cell of a log: a label, a failed call, or a whole reply."""

import ast
import json
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile
from operator import eq

from herdlib.parsing import cues
from herdlib.parsing.choices import JOINT, Options
from herdlib.parsing.equivalence import number_in
from herdlib.parsing.failures import is_error_text
from herdlib.parsing.open_answers import MathResult, Square
from herdlib.parsing.own_words import PLAIN_SIGNS
from herdlib.parsing.reader import UNCLEAR, AnswerKind, Mention, read
from herdlib.parsing.statements import Statement
from herdlib.parsing.verdicts import Verdicts
from herdlib.questions import LABELS

LONGEST_LABEL, MOST_WORDS, LONGEST_OPTION = 60, 6, 400
BLANK = re.compile(
    r"|n/a|nan|null|<na>|\?+|--?|–|unreadable|#(?:div/0|n/a|name\?|null|num|ref|value)"
)
LETTER = re.compile(r"(?:(?:option|choice) )?[(\[]?([a-z])[)\]:]?")
LETTERS = re.compile(r"[a-j](?:(?:, ?| ?& ?|,? and )[a-j]){1,9}")
# Signs that a cell is more than a label. "J. K. Rowling" and "E. coli" are labels.
WORDED = re.compile(
    r"[\n=]|\\boxed|\[\[|^####|<[|/\w]|\[/?THINK|^\{\s*\"|\w\W{0,2}[:\uff1a]|[.!?] \S"
    r"|[\u3000-\ud7ff]"
    r"|^\W{0,2}[A-Za-z](?:[).:]| [-–(]) ?\S|\([A-Z]\)|(?i:\b(?:option [a-z]|because)\b)|"
    + cues.ANSWER
)
INITIALS = re.compile(r"[A-Z]\. (?:[A-Z]\. ?.*|[a-z]+)")
SENTENCE = re.compile(
    r"\n|\\boxed|<\||</?think|^\{\s*\"|[a-z]{3}[.!?] \S|\S+ \S+ \S*[a-z]{2}[.?!]$"
    r"|[\u3002\uff0c]|^I\b.|"
    + cues.any_of("""answer, sorry, as an AI, please, let me, let's, I'm, I am, it's, cannot, can't,
    not enough""")
    + r"| (?:is|are|was|were|has|have|should|would|could|seems|depends|needs|agree with|will \w+)\b"
)
FORMULA = re.compile(r"[\\^+*=√π]|\bsqrt\b|(?:\b|\d)pi\b|^[(\[].*,.*[)\]]$|^[-$\d.,/]+ [a-z]+$")


def label(text: str) -> str | None:
    """One spelling for "b" and "(B)", for "Yes" and "true", and for "4", "4.0" and "8/2"."""
    if text.startswith("[") and (members := listed_golds(text)) != (text,):
        return as_list(tuple(label(x) or "" for x in members))
    plain = " ".join(text.translate(PLAIN_SIGNS).split()).strip("*_`\"' ").rstrip(".!").casefold()
    if BLANK.fullmatch(plain):
        return None
    if letter := LETTER.fullmatch(plain):
        return letter[1].upper()
    if LETTERS.fullmatch(plain):
        return ", ".join(sorted(set(re.findall(r"\b[A-Z]\b", plain.upper()))))
    if plain in ("true", "false"):
        return cues.SAME_TRUTH[plain]
    number = number_in(re.sub(r"^(-?[\d ]+),(\d\d?)$", r"\1.\2", plain))
    if number is None or abs(number) > 1e300:
        return plain if is_formula(plain) else JOINT.sub(" ", plain)
    return str(number) if number.denominator == 1 else repr(float(number))


def as_list(members: tuple[str, ...]) -> str | None:
    return f"[{', '.join(members)}]" if members[1:] else next(iter(members), None)


def answer_among(reply: str, labels: tuple[str, ...]) -> str | None:
    """The `label` of the one that a reply gives. A letter is no answer unless it is among them."""
    kind = verdicts(labels)
    allowed = {*kind.names, *kind.letters}
    if len(reply) < LONGEST_OPTION and (written := label(reply)) in allowed:
        return written
    answer = None if is_error_text(reply) else read(reply, kind)
    return answer if answer in allowed else None


@lru_cache(maxsize=8)
def verdicts(labels: tuple[str, ...]) -> Verdicts:
    names = {label(text) or "": text.replace("_", " ") for text in labels}
    letters = [x for x in names if len(x) == 1 and x in LABELS]
    return Verdicts({x: text for x, text in names.items() if x not in letters}, "".join(letters))


def mended(text: str, options: Collection[str]) -> str | None:
    """The one option that differs by a letter missed, added, mistyped or swapped with the next."""
    typed = label(text[:LONGEST_OPTION]) or ""

    def is_near(name: str) -> bool:
        same = sum(takewhile(bool, map(eq, typed, name)))
        a, b = typed[same:], name[same:]
        # Gambia is no typo for Zambia, nor "plan c" for "plan b", nor "no" for "now".
        is_short = len(name[name.rfind(" ", 0, same) + 1 :].partition(" ")[0]) < 4
        if not same or is_short or re.search(r"\d", a[:1] + b[:1]):
            return False
        is_inside = b[1:2].isalpha()  # nor Iran for Iraq
        swapped = a[:2] == b[1::-1] and a[2:] == b[2:]
        return a[1:] == b or a == b[1:] or swapped or (is_inside and a[1:] == b[1:])

    near = [name for name in options if sort_of(name) == "words" and is_near(name)]
    return near[0] if len(near) == 1 else None


def listed_golds(text: str) -> tuple[str, ...]:
    """A gold may be a list of answers, any of which is right, as JSON or pandas writes it."""
    for parse in (json.loads, ast.literal_eval) if re.match(r"\[(?!\[)", text) else ():
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return tuple(map(str, parse(text)))
    return (text,)


def read_gold(text: str) -> str | None:
    """As an answer is read, so that "B) Paris" and a boxed result match theirs."""
    stated = None if is_label(text) else read(text, GOLD)
    return label(stated or text)


def is_label(text: str) -> bool:
    """Whether a cell is an answer with nothing around it."""
    if len(text) > LONGEST_LABEL:
        return False
    return bool(INITIALS.fullmatch(text)) or not (WORDED.search(text) or is_sentence(text))


def is_sentence(text: str) -> bool:
    is_long = len(text) > LONGEST_LABEL or len(re.findall(r"[^\W\d]{2,}", text)) > MOST_WORDS
    if is_long and (len(text) > 4 * LONGEST_LABEL or sort_of(text.casefold()) == "words"):
        return True
    return bool(SENTENCE.search(text))


@lru_cache(maxsize=100_000)
def sort_of(answer: str) -> str:
    """Whether a `label` is a "letter" or several, a chess "square", a "result" or "words"."""
    answer = answer[:LONGEST_OPTION]
    if re.fullmatch(r"[A-Z](?:, [A-Z])*", answer):
        return "letter"
    if re.fullmatch("[a-h][1-8]", answer):
        return "square"
    has_sentence = re.search(r"(?<![\\{\w])[a-z]{3,} [a-z]{3,}", answer)
    is_signs = re.fullmatch(r"(?![a-z]{2})[^ ]*\d.*", answer) or is_formula(answer)
    return "result" if is_signs and not has_sentence else "words"


def is_formula(answer: str) -> bool:
    return bool(FORMULA.search(answer[:400])) and not answer.endswith("+")  # C++ and A+ are not


class Anything(AnswerKind):
    """The answers of a log that does not say what kind they are. `words` are its usual labels."""

    def __init__(self, words: Collection[str], letters: str, phrases: bool = False) -> None:
        self.words = Verdicts({word: word for word in words})
        self.letters = Options({}, LABELS, usual=letters)
        self.phrases = phrases

    def whole(self, said: str) -> str | None:
        if answer := self.words.whole(said) or self.letters.whole(said):
            return answer
        return None if is_sentence(said) else MathResult().whole(said)

    def opening(self, said: str, stated: bool) -> str | None:
        if re.fullmatch(r"[a-hA-H][1-8]\W*", said):
            return said[:2]
        for kind in (self.words, self.letters):
            if (answer := kind.opening(said, stated)) is not None:
                return answer
        if not stated:
            return MathResult().opening(said, stated)
        if re.match(r"\W*\w{0,3}[a-h][1-8]\b", said) and (square := Square().opening(said, True)):
            return square
        if (result := MathResult().opening(said, stated)) is not None:
            return result
        phrase = re.split(r"[,;!(]|(?<=\w{3})\. | (?:because|since) ", said)[0].strip('. "')
        if not phrase or not is_label(phrase) or re.search(rf"{cues.REFUSES}|{cues.NOT}", phrase):
            return None
        if re.search(cues.OR, phrase):
            return UNCLEAR
        # "The answer is correct" and "the answer is based on it" name nothing.
        is_name = phrase[0].isupper() or (self.phrases and not re.match(cues.COMMENTS, phrase))
        return phrase if is_name and len(phrase.split()) <= 4 else None

    def mentions(self, sentence: str) -> Iterable[Mention]:
        return self.letters.mentions(sentence)

    def heeds(self, statement: Statement, text: str) -> bool:
        is_verdict = re.match(f"{cues.BEST}|{cues.WRONG}", statement.said or "")
        return not is_verdict or self.words.heeds(statement, text)

    def unstated(self, text: str) -> str | None:
        return super().unstated(text) or self.words.unstated(text)


GOLD = Anything((), LABELS[:10])

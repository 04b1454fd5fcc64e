"""Reading an answer out of a model's reply. When in doubt, there is no answer."""

from herdlib.parsing.choices import parse_choice
from herdlib.parsing.equivalence import same_math
from herdlib.parsing.open_answers import parse_math, parse_square
from herdlib.parsing.own_words import without_thoughts

__all__ = ["parse_choice", "parse_math", "parse_square", "same_math", "without_thoughts"]

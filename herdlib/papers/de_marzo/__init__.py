"""De Marzo et al.'s two studies of an agent that sees everyone's opinion, and picks one of two.

In the first the opinions are meaningless letters. In the second they are real.
"""

from herdlib.papers.de_marzo.names import BOTH, LETTERS, OPINIONS
from herdlib.papers.de_marzo.records import shipped_summary
from herdlib.papers.de_marzo.theory import can_lock, chance, fit_curve, largest_bias, sweep

__all__ = [
    "BOTH",
    "LETTERS",
    "OPINIONS",
    "can_lock",
    "chance",
    "fit_curve",
    "largest_bias",
    "shipped_summary",
    "sweep",
]

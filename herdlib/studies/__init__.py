"""Studies whose design, hypotheses and size were fixed before their recordings began."""

from herdlib.studies import cascades, wording

__all__ = ["cascades", "wording"]

"""Studies whose design, hypotheses and size were fixed before their recordings began."""

from herdlib.studies import amplification, cascades, wording

__all__ = ["amplification", "cascades", "wording"]

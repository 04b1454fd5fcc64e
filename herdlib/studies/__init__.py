"""Studies whose design, hypotheses and size were fixed before their recordings began."""

from herdlib.studies import amplification, cascades, evidence, strategies, wording

__all__ = ["amplification", "cascades", "evidence", "strategies", "wording"]

"""Studies whose design, hypotheses and size were fixed before their recordings began."""

from herdlib.studies import cascades

__all__ = ["cascades"]

"""Studies whose design, hypotheses and size were fixed before their recordings began."""

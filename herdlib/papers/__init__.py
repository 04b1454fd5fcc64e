"""What each paper reports, to set beside our own results."""

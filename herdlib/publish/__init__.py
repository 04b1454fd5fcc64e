"""From notebooks to pages and to the files that a paper needs."""

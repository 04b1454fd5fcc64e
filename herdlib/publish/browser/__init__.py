"""What runs in the reader's browser. `publish.runtime` copies it into the site."""

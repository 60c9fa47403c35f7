"""One table of photos, whatever the source."""

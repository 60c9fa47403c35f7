"""Array functions from scores to answers."""

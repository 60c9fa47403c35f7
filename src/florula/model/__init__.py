"""The model folder, and identifying with it."""

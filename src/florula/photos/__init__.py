"""Decoding a photo once, at the size needed, and the views that networks take of it."""

"""Embeddings to species scores."""

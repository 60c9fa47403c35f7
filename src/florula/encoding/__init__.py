"""Backbones, their CPU and GPU runtimes, and the embedding cache."""

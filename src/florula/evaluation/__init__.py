"""Metrics, run files, data checks and reports."""

"""Recipes, fitting and fine-tuning."""

"""Fine-tuning. Importing any of these modules but `schedules` and `sampling` imports torch."""

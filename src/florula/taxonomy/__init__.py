"""Names, the label table with its ranks, and checklists."""

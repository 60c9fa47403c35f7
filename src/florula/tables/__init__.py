"""Tables as people save them: reading them as text, making sense of cells, and writing results."""

"""`check`: finding faults in a data set."""

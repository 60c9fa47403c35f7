"""`download`: from a list of photo addresses to a folder that can be trained on."""

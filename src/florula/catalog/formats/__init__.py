"""One reader for each of the field's formats. Each returns None for what is not its format."""

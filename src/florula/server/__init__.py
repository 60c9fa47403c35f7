"""`serve`: the web page and the HTTP APIs."""

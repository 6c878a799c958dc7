"""One module a kind of job. The worker finds them by itself."""

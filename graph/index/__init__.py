"""The two ways to find a request's candidates: composite index seeks, and the resident index."""

"""Memory for programs that speak only the Messages API."""

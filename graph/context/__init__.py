"""From a request and its candidates to an answer."""

"""Document to articles to draft to checks to approval."""

"""The draft language, and the store's schema and queries as .cypher files."""

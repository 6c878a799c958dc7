"""The Neo4j store, the resident index, ranking and the fragment."""

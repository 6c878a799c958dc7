"""Neo4j, the only system of record."""

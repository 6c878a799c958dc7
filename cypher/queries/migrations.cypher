// name: applied
MATCH (m:Migration) RETURN m.number AS number;

// name: await_indexes
CALL db.awaitIndexes(600);

// name: record
MERGE (m:Migration {number: $number}) ON CREATE SET m.at = datetime();

// name: save
MERGE (d:Draft {domain: $domain, id: $id})
SET d.status = $status, d.summary = $summary, d.body = $body;

// name: get
MATCH (d:Draft {domain: $domain, id: $id}) RETURN d.body AS body;

// name: size
MATCH (d:Draft {domain: $domain, id: $id}) RETURN size(d.body) AS size;

// name: lock
MATCH (d:Draft {domain: $domain, id: $id}) SET d.id = d.id RETURN d.body AS body;

// name: summaries
MATCH (d:Draft) WHERE d.domain = $domain AND d.status IN $statuses RETURN d.summary AS summary;

// name: keep_changes
MATCH (d:Draft {domain: $domain, id: $id})
CREATE (d)-[:WAS]->(:DraftVersion {number: $number, changes: $changes});

// name: earlier_changes
MATCH (:Draft {domain: $domain, id: $id})-[:WAS]->(v:DraftVersion {number: $number})
RETURN v.changes AS changes;

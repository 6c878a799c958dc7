// name: lock_or_create
MERGE (d:Document {domain: $domain, id: $id})
ON CREATE SET d.uploaded = timestamp()
SET d.id = d.id
RETURN d.body AS body;

// name: lock
MATCH (d:Document {domain: $domain, id: $id}) SET d.id = d.id
RETURN d.body AS body, d.lease AS lease, coalesce(d.free <= timestamp(), false) AS is_free;

// name: save
// Before `free` no worker may take the job, and from `due` the sweep sends it again.
MATCH (d:Document {domain: $domain, id: $id})
SET d.status = $status, d.body = $body, d.earlier = $earlier, d.lease = $lease,
  d.free = timestamp() + $free_in, d.due = timestamp() + $due_in;

// name: overdue
MATCH (d:Document) WHERE d.status IN ['queued', 'processing'] AND d.due <= timestamp() - $late
WITH d ORDER BY d.uploaded LIMIT $limit
SET d.due = timestamp() + $due_in
RETURN d.domain AS domain, d.id AS id;

// name: get
MATCH (d:Document {domain: $domain, id: $id}) RETURN d.body AS body;

// name: newest
MATCH (d:Document) WHERE d.domain = $domain AND d.id IS NOT NULL AND d.status IN $statuses
RETURN d.body AS body ORDER BY d.uploaded DESC, d.id SKIP $offset LIMIT $limit;

// name: count
MATCH (d:Document) WHERE d.domain = $domain AND d.id IS NOT NULL AND d.status IN $statuses
RETURN count(d) AS count;

// name: by_path
MATCH (d:Document) WHERE d.domain = $domain AND d.id IS NOT NULL
UNWIND [path IN d.paths WHERE $paths IS NULL OR path IN $paths] AS path
RETURN path, d.body AS body ORDER BY d.uploaded;

// name: place
MATCH (d:Document) WHERE d.domain = $domain AND d.id IS NOT NULL AND (d.id = $id OR $path IN d.paths)
SET d.paths = [path IN coalesce(d.paths, []) WHERE path <> $path]
  + CASE d.id WHEN $id THEN [$path] ELSE [] END;

// name: approved_at_path
MATCH (own:Document {domain: $domain, id: $id})
MATCH (d:Document) WHERE d.domain = $domain AND d.id IS NOT NULL AND d.instrument IS NOT NULL
  AND (d.id IN own.earlier OR own.id IN d.earlier)
RETURN collect([d.instrument, d.id IN coalesce(own.earlier, [])]) AS instruments;

// name: keep_original
MATCH (d:Document {domain: $domain, id: $id})
CREATE (d)-[:UPLOADED_AS]->(:Original {bytes: $bytes});

// name: original
MATCH (:Document {domain: $domain, id: $id})-[:UPLOADED_AS]->(o) RETURN o.bytes AS bytes;

// name: keep_source
MATCH (d:Document {domain: $domain, id: $id})
MERGE (d)-[:READ_AS]->(s:SourceText)
SET s.body = $body, d.edition = $edition;

// name: source
MATCH (:Document {domain: $domain, id: $id})-[:READ_AS]->(s) RETURN s.body AS body;

// name: keep_reply
MATCH (d:Document {domain: $domain, id: $id})
MERGE (d)-[:ASKED]->(r:ModelReply {question: $question})
SET r.body = $body;

// name: replies
MATCH (:Document {domain: $domain, id: $id})-[:ASKED]->(r)
RETURN r.question AS question, r.body AS body;

// name: forget_replies
MATCH (:Document {domain: $domain, id: $id})-[:ASKED]->(r)
WHERE $questions IS NULL OR r.question IN $questions
DETACH DELETE r;

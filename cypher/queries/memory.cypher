// name: lock
MERGE (l:MemoryLock {domain: $domain, stripe: $stripe})
ON CREATE SET l:Memory
SET l.stripe = l.stripe;

// name: stamp
MATCH (u:MemoryUser {domain: $domain, user: $user}) RETURN [u.epoch, u.changes, coalesce(u.checksum, 0)] AS stamp;

// name: epochs
UNWIND $users AS user
MATCH (u:MemoryUser {domain: $domain, user: user}) RETURN collect(u.epoch) AS epochs;

// name: save
// `packed` is the whole item again, as one property is read many times faster than twenty.
MERGE (u:MemoryUser {domain: $domain, user: $user})
ON CREATE SET u:Memory, u.epoch = randomUUID(), u.changes = 0
SET u.changes = u.changes + 1, u.checksum = (coalesce(u.checksum, 0) + $checksum) % 4294967296
WITH u.changes AS change
UNWIND $rows AS row
MERGE (m:Memory {domain: $domain, user: $user, id: row.item.id})
ON CREATE SET m:$(row.label)
SET m += row.item, m.change = change, m.wording = row.wording,
  m.packed = row.packed, m.terms = row.terms,
  m.embedded_by = CASE m.state WHEN 'current' THEN coalesce(m.embedded_by, '') END
FOREACH (_ IN CASE WHEN m.embedded_by IS NULL THEN [1] ELSE [] END | REMOVE m.vector);

// name: delete
// A new epoch makes every process read the user afresh.
MATCH (u:MemoryUser {domain: $domain, user: $user}) SET u.epoch = randomUUID()
WITH u UNWIND $ids AS id
MATCH (m:Memory {domain: $domain, user: $user, id: id}) DELETE m;

// name: erase
CALL () {
  MATCH (m:Memory) USING INDEX m:Memory(domain, user, id)
  WHERE m.domain = $domain AND m.user = $user AND m.id IS NOT NULL DELETE m
}
CALL () { MATCH (u:MemoryUser {domain: $domain, user: $user}) DELETE u }
CALL () {
  MATCH (g:GatewayDefaults) WHERE g.domain = $domain AND g.key_id IS NOT NULL AND g.user = $user
  REMOVE g.user, g.session
};

// name: get
MATCH (m:Memory {domain: $domain, user: $user, id: $id}) USING INDEX m:Memory(domain, user, id)
RETURN collect(m.packed) AS items;

// name: everything
MATCH (m:Memory) USING INDEX m:Memory(domain, user, change)
WHERE m.domain = $domain AND m.user = $user AND m.change > 0
RETURN collect(m.packed) AS items;

// name: news
// Under the lock, but in one round trip. After a deletion or a restore, all is read again.
MATCH (l:MemoryLock {domain: $domain, stripe: $stripe}) SET l.stripe = l.stripe
WITH count(l) AS locked
MATCH (u:MemoryUser {domain: $domain, user: $user})
WITH u, CASE WHEN u.epoch = $epoch AND u.changes >= $changes THEN $changes ELSE 0 END AS since
CALL (since) {
  MATCH (m:Memory) USING INDEX m:Memory(domain, user, change)
  WHERE m.domain = $domain AND m.user = $user AND m.change > since
  RETURN collect(m.packed) AS items, collect(m.terms) AS terms
}
RETURN [[u.epoch, u.changes, coalesce(u.checksum, 0)], since = 0, items, terms] AS news;

// name: glimpse
// The stamp and a few writes since, with no lock. The checksum shows whether they are all there.
MATCH (u:MemoryUser {domain: $domain, user: $user})
WITH [u.epoch, u.changes, coalesce(u.checksum, 0)] AS stamp
CALL (stamp) {
  WITH stamp WHERE stamp[0] = $epoch AND stamp[1] > $changes
  MATCH (m:Memory) USING INDEX m:Memory(domain, user, change)
  WHERE m.domain = $domain AND m.user = $user AND m.change > $changes
  WITH m LIMIT 200
  RETURN collect(m.packed) AS items, collect(m.terms) AS terms
}
RETURN [stamp, items, terms] AS glimpse;

// name: recent
MATCH (m:Memory) USING INDEX m:Memory(domain, user, change)
WHERE m.domain = $domain AND m.user = $user AND m.change > 0
WITH m ORDER BY m.domain DESC, m.user DESC, m.change DESC LIMIT $limit
RETURN collect(m.packed) AS items;

// name: facts
MATCH (m:Memory) USING INDEX m:Memory(domain, user, slot)
WHERE m.domain = $domain AND m.user = $user AND m.slot > $after AND m.state IN $states
  AND coalesce(m.trigger, '') <> 'revised'
WITH m ORDER BY m.domain, m.user, m.slot
WITH m.slot AS slot, collect(m.packed) AS versions ORDER BY slot LIMIT $limit
UNWIND versions AS version
RETURN collect(version) AS items;

// name: versions
UNWIND $slots AS slot
MATCH (m:Memory {domain: $domain, user: $user, slot: slot}) USING INDEX m:Memory(domain, user, slot)
RETURN collect(m.packed) AS items;

// name: citing
MATCH (m:Memory {domain: $domain, user: $user, turn: $turn}) USING INDEX m:Memory(domain, user, turn)
RETURN collect(m.packed) AS items;

// name: ended_by
MATCH (m:Memory {domain: $domain, user: $user, ended_by: $turn})
USING INDEX m:Memory(domain, user, ended_by)
RETURN collect(m.packed) AS items;

// name: worded
MATCH (m:Memory {domain: $domain, user: $user, wording: $wording})
USING INDEX m:Memory(domain, user, wording)
WHERE m.kind <> 'turn'
WITH m LIMIT 1
RETURN collect(m.packed) AS items;

// name: turns
MATCH (t:Turn) USING INDEX t:Turn(domain, user, session, at)
WHERE t.domain = $domain AND t.user = $user AND t.session = $session AND t.at < $before
  AND t.state IN $states
WITH t ORDER BY t.domain DESC, t.user DESC, t.session DESC, t.at DESC LIMIT $limit
RETURN collect(t.packed) AS items;

// name: turns_after
MATCH (t:Turn) USING INDEX t:Turn(domain, user, session, at)
WHERE t.domain = $domain AND t.user = $user AND t.session = $session AND t.at > $after
WITH t ORDER BY t.domain, t.user, t.session, t.at LIMIT $limit
RETURN collect(t.packed) AS items;

// name: used
UNWIND $rows AS row
MATCH (m:Memory {domain: $domain, user: row[0], id: row[1]}) USING INDEX m:Memory(domain, user, id)
SET m.uses = coalesce(m.uses, 0) + row[2];

// name: defaults
MATCH (g:GatewayDefaults {domain: $domain, key_id: $key_id}) RETURN properties(g) AS defaults;

// name: set_defaults
MERGE (g:GatewayDefaults {domain: $domain, key_id: $key_id})
SET g = $defaults, g:Memory, g.domain = $domain, g.key_id = $key_id;

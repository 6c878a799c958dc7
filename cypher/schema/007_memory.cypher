CREATE CONSTRAINT memory_lock IF NOT EXISTS FOR (l:MemoryLock) REQUIRE (l.domain, l.stripe) IS UNIQUE;
CREATE CONSTRAINT memory_user IF NOT EXISTS FOR (u:MemoryUser) REQUIRE (u.domain, u.user) IS UNIQUE;
CREATE CONSTRAINT memory_id IF NOT EXISTS FOR (m:Memory) REQUIRE (m.domain, m.user, m.id) IS UNIQUE;
// Brings an API process's copy of a user up to date.
CREATE INDEX memory_change IF NOT EXISTS FOR (m:Memory) ON (m.domain, m.user, m.change);
CREATE INDEX memory_slot IF NOT EXISTS FOR (m:Memory) ON (m.domain, m.user, m.slot);
CREATE INDEX memory_turn IF NOT EXISTS FOR (m:Memory) ON (m.domain, m.user, m.turn);
CREATE INDEX memory_ended_by IF NOT EXISTS FOR (m:Memory) ON (m.domain, m.user, m.ended_by);
CREATE INDEX memory_wording IF NOT EXISTS FOR (m:Memory) ON (m.domain, m.user, m.wording);
CREATE INDEX memory_state IF NOT EXISTS FOR (m:Memory) ON (m.domain, m.kind, m.state);
CREATE INDEX memory_embedded IF NOT EXISTS FOR (m:Memory) ON (m.domain, m.embedded_by);
CREATE INDEX turn_session IF NOT EXISTS FOR (t:Turn) ON (t.domain, t.user, t.session, t.at);
// Only the turns that wait for a worker have `due`.
CREATE INDEX turn_due IF NOT EXISTS FOR (t:Turn) ON (t.domain, t.due);
CREATE INDEX turn_session_due IF NOT EXISTS FOR (t:Turn) ON (t.domain, t.user, t.session, t.due);
// With no dimensions given, it takes the vectors of whichever model is set.
CREATE VECTOR INDEX memory_meaning IF NOT EXISTS FOR (m:Memory) ON m.vector
OPTIONS {indexConfig: {`vector.similarity_function`: 'cosine'}};
CREATE CONSTRAINT gateway_defaults IF NOT EXISTS FOR (g:GatewayDefaults) REQUIRE (g.domain, g.key_id) IS UNIQUE;

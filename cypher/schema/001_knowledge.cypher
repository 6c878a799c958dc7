CREATE CONSTRAINT migration_number IF NOT EXISTS FOR (m:Migration) REQUIRE m.number IS UNIQUE;
CREATE CONSTRAINT domain_name IF NOT EXISTS FOR (d:Domain) REQUIRE d.name IS UNIQUE;
CREATE CONSTRAINT entry_id IF NOT EXISTS FOR (e:Entry) REQUIRE (e.domain, e.id) IS UNIQUE;
CREATE CONSTRAINT revision_number IF NOT EXISTS FOR (r:Revision) REQUIRE (r.domain, r.number) IS UNIQUE;
CREATE INDEX revision_time IF NOT EXISTS FOR (r:Revision) ON (r.domain, r.at);

// The equalities come before the time range. None of the three ever changes, so a seek can't miss
// an entry that a concurrent approval is moving.
CREATE INDEX footprint_scope_and_time IF NOT EXISTS FOR (f:Footprint) ON (f.domain, f.key, f.ends);
// These two bring a resident index from one revision to another.
CREATE INDEX footprint_since IF NOT EXISTS FOR (f:Footprint) ON (f.domain, f.since);
CREATE INDEX footprint_until IF NOT EXISTS FOR (f:Footprint) ON (f.domain, f.until);

CREATE CONSTRAINT draft_id IF NOT EXISTS FOR (d:Draft) REQUIRE (d.domain, d.id) IS UNIQUE;
CREATE INDEX draft_status IF NOT EXISTS FOR (d:Draft) ON (d.domain, d.status);
CREATE CONSTRAINT document_id IF NOT EXISTS FOR (d:Document) REQUIRE (d.domain, d.id) IS UNIQUE;
CREATE INDEX document_status IF NOT EXISTS FOR (d:Document) ON (d.status);

CREATE CONSTRAINT principal_id IF NOT EXISTS FOR (p:Principal) REQUIRE p.id IS UNIQUE;
CREATE CONSTRAINT key_hash IF NOT EXISTS FOR (k:Key) REQUIRE k.hash IS UNIQUE;

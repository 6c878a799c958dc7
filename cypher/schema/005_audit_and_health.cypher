CREATE CONSTRAINT kept_id IF NOT EXISTS FOR (k:KeptRequest) REQUIRE (k.domain, k.id) IS UNIQUE;
CREATE INDEX kept_reference IF NOT EXISTS FOR (k:KeptRequest) ON (k.domain, k.reference);
CREATE INDEX kept_position IF NOT EXISTS FOR (k:KeptRequest) ON (k.domain, k.position);
CREATE INDEX kept_user IF NOT EXISTS FOR (k:KeptRequest) ON (k.domain, k.user);
CREATE CONSTRAINT register_domain IF NOT EXISTS FOR (r:Register) REQUIRE r.domain IS UNIQUE;
CREATE CONSTRAINT erasure_mark IF NOT EXISTS FOR (e:Erasure) REQUIRE e.mark IS UNIQUE;

CREATE CONSTRAINT health_domain IF NOT EXISTS FOR (h:Health) REQUIRE h.domain IS UNIQUE;
CREATE CONSTRAINT usage_id IF NOT EXISTS FOR (u:Usage) REQUIRE (u.domain, u.id) IS UNIQUE;
CREATE CONSTRAINT snapshot_day IF NOT EXISTS FOR (s:Snapshot) REQUIRE (s.domain, s.day) IS UNIQUE;
CREATE CONSTRAINT report_id IF NOT EXISTS FOR (r:Report) REQUIRE (r.domain, r.id) IS UNIQUE;
CREATE CONSTRAINT webhook_domain IF NOT EXISTS FOR (w:Webhook) REQUIRE w.domain IS UNIQUE;
CREATE CONSTRAINT delivery_id IF NOT EXISTS FOR (d:Delivery) REQUIRE (d.domain, d.id) IS UNIQUE;
CREATE INDEX delivery_due IF NOT EXISTS FOR (d:Delivery) ON (d.domain, d.due);
CREATE INDEX delivery_time IF NOT EXISTS FOR (d:Delivery) ON (d.domain, d.at);

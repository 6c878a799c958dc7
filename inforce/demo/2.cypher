CREATE (:ChangeSet {title: "Motor reform of 2024"});

// A repeal: the new deductible replaces the old.
CREATE (r:PolicyRule {id: "2024-001", effective_from: "2024-03-01",
         text: "The deductible for battery fire is 5,000 yuan."}),
       (r)-[:APPLIES_TO]->(:Scope {vin_in: ["EV"]});
MATCH (old:Entry {id: "2020-001"}), (new:Entry {id: "2024-001"}) CREATE (old)-[:DEPRECATED_BY]->(new);

// Grandfathering: policies issued earlier keep the old terms.
CREATE (r:PolicyRule {id: "2024-002", effective_from: "2024-03-01",
         text: "Flood damage to the engine is covered with no rider."}),
       (r)-[:APPLIES_TO]->(:Scope {product_in: ["commercial"], policy_issued_gte: "2024-03-01"});
MATCH (old:Entry {id: "2020-002"}), (new:Entry {id: "2024-002"}) CREATE (old)-[:DEPRECATED_BY]->(new);

// An override: a local exception to the national standard.
CREATE (r:ServiceStandard {id: "2024-003", effective_from: "2024-01-15",
         text: "A surveyor reaches the scene within 45 minutes."}),
       (r)-[:APPLIES_TO]->(:Scope {region_in: ["CN-SH"]});
MATCH (new:Entry {id: "2024-003"}), (old:Entry {id: "2020-003"}) CREATE (new)-[:OVERRIDES]->(old);

CREATE (r:FailurePattern {id: "2024-004", effective_from: "2024-01-15",
         text: "Below -10 °C the EV8 battery can report a false fault; test it warm."}),
       (r)-[:APPLIES_TO]->(:Scope {vin_in: ["EV8"]});

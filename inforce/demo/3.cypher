CREATE (:ChangeSet {title: "Photo claims in Guangdong"});

CREATE (r:ServiceStandard {id: "2025-001", effective_from: "2025-07-01",
         text: "A small claim is assessed from photographs within 30 minutes, and no surveyor comes to the scene."}),
       (r)-[:APPLIES_TO]->(:Scope {region_in: ["CN-GD"], region_not_in: ["440300"], claim_amount_lte: 5000});
MATCH (new:Entry {id: "2025-001"}), (old:Entry {id: "2020-003"}) CREATE (new)-[:OVERRIDES]->(old);

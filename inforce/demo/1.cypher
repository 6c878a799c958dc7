CREATE (:ChangeSet {title: "Motor terms of 2020"});

CREATE (r:PolicyRule {id: "2020-001", effective_from: "2020-01-01",
         text: "The deductible for battery fire is 8,000 yuan."}),
       (r)-[:APPLIES_TO]->(:Scope {vin_in: ["EV"]});

CREATE (r:PolicyRule {id: "2020-002", effective_from: "2020-01-01",
         text: "Flood damage to the engine is covered only with the wading rider."}),
       (r)-[:APPLIES_TO]->(:Scope {product_in: ["commercial"]});

CREATE (r:ServiceStandard {id: "2020-003", effective_from: "2020-01-01",
         text: "A surveyor reaches the scene within 2 hours."}),
       (r)-[:APPLIES_TO]->(:Scope {region_in: ["CN"]});

CREATE (:Prohibition {id: "2020-004", effective_from: "2020-01-01", pinned: true,
         text: "Never promise a payout before the loss has been assessed."});

// name: of
UNWIND $ids AS id
MATCH (e:Entry {domain: $domain, id: id})
RETURN collect([e.id, e.serial]) AS pairs;

// name: members
MATCH (:Entry {domain: $domain, id: $id})<-[:PART_OF]-(rule)
WITH DISTINCT rule ORDER BY rule.serial
RETURN collect(rule.id) AS ids;

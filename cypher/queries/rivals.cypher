// name: sketches
// For each start, the footprints that have begun and ended since the revision that is known of it.
// The limit comes before the filter, so that it bounds the work as well as the answer.
UNWIND $starts AS pair
WITH pair[0] AS start, pair[1] AS known
MATCH (f:Footprint) USING INDEX SEEK f:Footprint(domain, key, ends)
WHERE f.domain = $domain AND f.key STARTS WITH start AND f.ends IS NOT NULL
WITH start, known, f LIMIT $limit
WITH start, known, f, f.since AS since, coalesce(f.until, $revision + 1) AS until
RETURN start, count(*) AS read,
  collect(CASE WHEN known < since <= $revision < until AND f.sketch IS NOT NULL
    THEN [f.key, f.rule, f.ends, f.footprint, f.sketch] END) AS begun,
  collect(CASE WHEN since <= known < until <= $revision THEN [f.key, f.rule] END) AS ended;

// name: hashes
UNWIND $revisions AS number
MATCH (r:Revision {domain: $domain, number: number}) USING INDEX SEEK r:Revision(domain, number)
RETURN collect([number, r.hash]) AS hashes;

// name: sketches
// The limit comes before the filter, so that it bounds the work as well as the answer.
UNWIND $starts AS start
MATCH (f:Footprint) USING INDEX SEEK f:Footprint(domain, key, ends)
WHERE f.domain = $domain AND f.key STARTS WITH start AND f.ends IS NOT NULL
WITH start, f LIMIT $limit
RETURN start, count(*) AS read, collect(
  CASE WHEN f.ends > $time AND f.since <= $revision AND coalesce(f.until > $revision, true)
    AND f.sketch IS NOT NULL
  THEN [f.key, f.rule, f.footprint, f.sketch] END
) AS rows;

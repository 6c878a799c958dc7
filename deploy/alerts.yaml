# Prometheus alert rules. Every API server reports the same figures for the stores, hence `max by`.
groups:
  - name: inforce
    rules:
      - alert: InForceNotScraped
        expr: absent(inforce_api_processes)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No API server reports metrics.

      - alert: InForceFailingRequests
        expr: >
          sum(rate(inforce_request_duration_seconds_count{status=~"5..", route!~"/(ready|serving)z"}[5m]))
          / sum(rate(inforce_request_duration_seconds_count{route!~"/(health|ready|serving)z|/metrics"}[5m]))
          > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests fail."

      - alert: InForceSlowAnswers
        expr: >
          histogram_quantile(0.99, sum by (le) (rate(
            inforce_request_duration_seconds_bucket{route="/v1/domains/{domain}/context", status="200"}[5m]
          ))) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One context request in a hundred takes over 50 ms. Add processes, or raise INFORCE_RESIDENT_MB.

      - alert: InForceStaleAnswers
        expr: max by (domain) (inforce_staleness_seconds) > 30
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.domain }} may be out of date. Past INFORCE_MAX_STALE_SECONDS it answers 503."

      - alert: InForceStoreDown
        expr: min by (store) (inforce_store_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The Neo4j {{ $labels.store }} doesn't answer."

      - alert: InForceRedisDown
        expr: min(inforce_redis_up) == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: Redis doesn't answer. Answers go on, and uploads wait.

      - alert: InForceNotRunning
        expr: max by (kind) (inforce_running) == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "No {{ $labels.kind }} is running."

      - alert: InForceQueueStuck
        expr: max by (domain) (inforce_queue_age_seconds) > 600
        labels: {severity: warning}
        annotations:
          summary: "An upload to {{ $labels.domain }} has waited over ten minutes for a worker."

      - alert: InForceUploadsFailed
        expr: >
          max by (domain) (inforce_documents{status="failed"})
          > max by (domain) (inforce_documents{status="failed"} offset 30m)
        labels: {severity: warning}
        annotations:
          summary: "An upload to {{ $labels.domain }} has failed."

      - alert: InForceTokenSpend
        expr: sum(max by (model, kind) (increase(inforce_model_tokens_total[1h]))) > 5e6
        labels: {severity: warning}
        annotations:
          summary: Calls to the model have used over five million tokens in an hour.

      - alert: InForceGraphLarge
        expr: max by (store) (inforce_graph_nodes) > 4e6 or max by (store) (inforce_graph_relationships) > 16e6
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.store }} nears 5 million nodes or 20 million relationships. Give a domain its own Neo4j."

      - alert: InForceLongOverrideChain
        expr: max by (domain) (inforce_override_chain_hops) > 5
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.domain }} has a chain of {{ $value }} overrides."

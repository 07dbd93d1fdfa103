# Each alert has an entry in docs/runbook.md and cases in alerts_test.yml.
# The rules take all that they see for one installation.
groups:
  - name: hopline-requests
    rules:
      - record: hopline:redirect_failures:ratio_rate5m
        expr: |
          sum(rate(hopline_http_requests_total{route="redirect",status=~"5.."}[5m]))
            / sum(rate(hopline_http_requests_total{route="redirect"}[5m]))
      - record: hopline:redirect_failures:ratio_rate30m
        expr: |
          sum(rate(hopline_http_requests_total{route="redirect",status=~"5.."}[30m]))
            / sum(rate(hopline_http_requests_total{route="redirect"}[30m]))
      - record: hopline:redirect_failures:ratio_rate1h
        expr: |
          sum(rate(hopline_http_requests_total{route="redirect",status=~"5.."}[1h]))
            / sum(rate(hopline_http_requests_total{route="redirect"}[1h]))
      - record: hopline:redirect_failures:ratio_rate6h
        expr: |
          sum(rate(hopline_http_requests_total{route="redirect",status=~"5.."}[6h]))
            / sum(rate(hopline_http_requests_total{route="redirect"}[6h]))
      - record: hopline:not_found:rate5m
        expr: sum(rate(hopline_http_requests_total{route="redirect",status="404"}[5m]))

      # The objective is 99.99% over 30 days. At 14.4 times the allowed rate, an hour spends 2% of the
      # budget. The short window ends the alert soon after the failures do.
      - alert: HoplineRedirectBudgetBurningFast
        expr: |
          hopline:redirect_failures:ratio_rate1h > 14.4 * 0.0001
          and hopline:redirect_failures:ratio_rate5m > 14.4 * 0.0001
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "Redirects are failing fast enough to spend a month's error budget in two days."
          runbook: docs/runbook.md#hoplineredirectbudgetburningfast

      # Six hours at 6 times the allowed rate spend 5%.
      - alert: HoplineRedirectBudgetBurning
        expr: |
          hopline:redirect_failures:ratio_rate6h > 6 * 0.0001
          and hopline:redirect_failures:ratio_rate30m > 6 * 0.0001
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: "Redirects are failing fast enough to spend a month's error budget in five days."
          runbook: docs/runbook.md#hoplineredirectbudgetburning

      # By route, or redirects would drown the API. GraphQL reports most failures inside a 200.
      # A 501 is no failure: it tells Shlink's web client that there are no live updates.
      - alert: HoplineErrors
        expr: |
          sum by (route) (rate(hopline_http_requests_total{status=~"5..",status!="501"}[5m]))
            / sum by (route) (rate(hopline_http_requests_total[5m])) > 0.01
          or label_replace(
            sum(rate(hopline_graphql_operations_total{outcome="failed"}[5m]))
              / sum(rate(hopline_graphql_operations_total[5m])) > 0.01,
            "route", "graphql", "", "")
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Over 1% of {{ $labels.route }} requests fail."
          runbook: docs/runbook.md#hoplineerrors

      - alert: HoplineRedirectsSlow
        expr: |
          sum(rate(hopline_http_request_duration_seconds_bucket{route="redirect",le="0.02"}[5m]))
            / sum(rate(hopline_http_request_duration_seconds_count{route="redirect"}[5m])) < 0.99
          and sum(increase(hopline_http_request_duration_seconds_count{route="redirect"}[5m])) >= 300
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Over 1% of redirects take more than 20 ms."
          runbook: docs/runbook.md#hoplineredirectsslow

      - alert: HoplineShorteningSlow
        expr: |
          sum(rate(hopline_shorten_duration_seconds_bucket{le="0.2"}[5m]))
            / sum(rate(hopline_shorten_duration_seconds_count[5m])) < 0.99
          and sum(increase(hopline_shorten_duration_seconds_count[5m])) >= 10
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Over 1% of new links take more than 200 ms."
          runbook: docs/runbook.md#hoplineshorteningslow

      - alert: HoplineNotFoundSurge
        expr: |
          hopline:not_found:rate5m > 5
          and hopline:not_found:rate5m
            > 5 * (avg_over_time(hopline:not_found:rate5m[6h] offset 1h) or vector(0))
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Visits to unknown codes are at five times their usual rate."
          runbook: docs/runbook.md#hoplinenotfoundsurge

      # Never more than a warning: a campaign of links that are each clicked once misses by nature.
      - alert: HoplineCacheHitsLow
        expr: |
          sum(rate(hopline_lookups_total{level=~"memory|redis"}[15m]))
            / sum(rate(hopline_lookups_total[15m])) < 0.9
          and sum(rate(hopline_lookups_total[15m])) > 10
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "Under 90% of lookups are answered from a cache."
          runbook: docs/runbook.md#hoplinecachehitslow

  - name: hopline-stores
    rules:
      - alert: HoplineDown
        expr: up{job="hopline"} == 0 or absent(up{job="hopline"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "A Hopline process does not answer, or none is scraped."
          runbook: docs/runbook.md#hoplinedown

      - alert: HoplineMongoDBDown
        expr: count(hopline_store_up{store="mongodb"} == 0) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} of the processes cannot reach MongoDB."
          runbook: docs/runbook.md#hoplinemongodbdown

      - alert: HoplineRedisDown
        expr: count(hopline_store_up{store="redis"} == 0) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} of the processes cannot reach Redis."
          runbook: docs/runbook.md#hoplineredisdown

      - alert: HoplineDiskFilling
        expr: min by (disk) (hopline_disk_free_bytes / hopline_disk_reserve_bytes) >= 1 < 2
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "The {{ $labels.disk }} disk has less than twice its reserve left."
          runbook: docs/runbook.md#hoplinediskfilling

      - alert: HoplineDiskLow
        expr: min by (disk) (hopline_disk_free_bytes / hopline_disk_reserve_bytes) < 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "The {{ $labels.disk }} disk is down to its reserve."
          runbook: docs/runbook.md#hoplinedisklow

      # A pool is refilled when a tenth is left, so a small one is under 10,000 in good health.
      - alert: HoplineKeyPoolLow
        expr: max(hopline_key_pool_codes) < clamp_max(max(hopline_key_pool_target_codes) / 10, 10000)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The key pool is nearly empty and is not being refilled."
          runbook: docs/runbook.md#hoplinekeypoollow

      - alert: HoplineCounterSpaceLow
        expr: max(hopline_code_counter_used_ratio) > 0.8
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Over 80% of the COMPACT codes are used."
          runbook: docs/runbook.md#hoplinecounterspacelow

  - name: hopline-clicks
    rules:
      - alert: HoplineAnalyticsLagging
        expr: max(hopline_analytics_lag_seconds) > 60 or max(hopline_spool_oldest_seconds) > 60
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Clicks take over a minute to reach the statistics."
          runbook: docs/runbook.md#hoplineanalyticslagging

      - alert: HoplineSpoolFilling
        expr: |
          hopline_spool_bytes / hopline_spool_limit_bytes > 0.5
          or (
            hopline_spool_bytes / hopline_spool_limit_bytes > 0.1
            and predict_linear(hopline_spool_bytes[10m], 3600) > hopline_spool_limit_bytes
          )
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "The click spool of {{ $labels.instance }} is half full, or will be full within an hour."
          runbook: docs/runbook.md#hoplinespoolfilling

      - alert: HoplineClicksDropped
        expr: increase(hopline_clicks_dropped_total[10m]) > 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} has dropped clicks."
          runbook: docs/runbook.md#hoplineclicksdropped

  - name: hopline-jobs
    rules:
      - alert: HoplineJobStalled
        expr: |
          time() - max by (queue) (hopline_job_last_success_timestamp_seconds)
            > 2 * max by (queue) (hopline_job_period_seconds) + 300
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The job {{ $labels.queue }} has stopped succeeding."
          runbook: docs/runbook.md#hoplinejobstalled

      # Workers list their jobs in Redis. Without that list, no job can be seen to stall.
      - alert: HoplineNoJobs
        expr: absent(hopline_job_period_seconds) and on () max(hopline_store_up{store="redis"}) == 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "No worker has run on this Redis."
          runbook: docs/runbook.md#hoplinenojobs

      - alert: HoplineReputationBacklog
        expr: max by (provider) (hopline_provider_backlog_links) > 100
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "New links have been waiting for {{ $labels.provider }} for an hour."
          runbook: docs/runbook.md#hoplinereputationbacklog

      - alert: HoplineBlockListFailing
        expr: max by (source) (hopline_list_failing) == 1
        for: 3h
        labels: { severity: warning }
        annotations:
          summary: "The block list {{ $labels.source }} has not loaded for three hours."
          runbook: docs/runbook.md#hoplineblocklistfailing

  - name: hopline-upkeep
    rules:
      - alert: HoplineBackupOld
        expr: |
          time() - max(hopline_backup_last_success_timestamp_seconds)
            > (max(hopline_backup_interval_seconds) or vector(86400)) + 7200
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The last backup is overdue."
          runbook: docs/runbook.md#hoplinebackupold

      # The hour's range keeps a restart from resetting the wait.
      # Remove this rule if MongoDB is backed up by other means.
      - alert: HoplineBackupMissing
        expr: |
          absent_over_time(hopline_backup_last_success_timestamp_seconds[1h])
          and on () max(max_over_time(hopline_store_up{store="mongodb"}[1h])) == 1
        for: 26h
        labels: { severity: warning }
        annotations:
          summary: "No backup has ever been taken."
          runbook: docs/runbook.md#hoplinebackupmissing

      - alert: HoplineCertificateExpiring
        expr: max by (host) (hopline_certificate_expiry_timestamp_seconds) - time() < 10 * 86400
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "The certificate of {{ $labels.host }} expires within 10 days."
          runbook: docs/runbook.md#hoplinecertificateexpiring

# Run with `make test-deploy`. A check with no exp_alerts expects silence.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: HoplineRedirectBudgetBurningFast fires at 1% failures, not at 0.1%, and ends soon after they do
    interval: 1m
    input_series:
      - { series: 'hopline_http_requests_total{route="redirect",status="302"}', values: 0+100000x120 }
      - { series: 'hopline_http_requests_total{route="redirect",status="503"}', values: 0+100x60 7000+1000x19 26000x40 }
    alert_rule_test:
      - { eval_time: 60m, alertname: HoplineRedirectBudgetBurningFast }
      - eval_time: 75m
        alertname: HoplineRedirectBudgetBurningFast
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Redirects are failing fast enough to spend a month's error budget in two days.
              runbook: docs/runbook.md#hoplineredirectbudgetburningfast
      - { eval_time: 90m, alertname: HoplineRedirectBudgetBurningFast }

  - name: HoplineRedirectBudgetBurningFast does not count unknown codes or the API
    interval: 1m
    input_series:
      - { series: 'hopline_http_requests_total{route="redirect",status="302"}', values: 0+1000x70 }
      - { series: 'hopline_http_requests_total{route="redirect",status="404"}', values: 0+1000x70 }
      - { series: 'hopline_http_requests_total{route="redirect",status="503"}', values: 0x70 }
      - { series: 'hopline_http_requests_total{route="rest",status="503"}', values: 0+1000x70 }
    alert_rule_test:
      - { eval_time: 70m, alertname: HoplineRedirectBudgetBurningFast }

  - name: HoplineRedirectBudgetBurning fires at 0.1% failures, not at 0.05%
    interval: 1m
    input_series:
      - { series: 'hopline_http_requests_total{route="redirect",status="302"}', values: 0+100000x300 }
      - { series: 'hopline_http_requests_total{route="redirect",status="503"}', values: 0+50x120 6100+100x180 }
    alert_rule_test:
      - { eval_time: 2h, alertname: HoplineRedirectBudgetBurning }
      - eval_time: 4h
        alertname: HoplineRedirectBudgetBurning
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Redirects are failing fast enough to spend a month's error budget in five days.
              runbook: docs/runbook.md#hoplineredirectbudgetburning

  - name: HoplineErrors sees a failing API beside many good redirects
    interval: 1m
    input_series:
      - { series: 'hopline_http_requests_total{route="redirect",status="302"}', values: 0+100000x60 }
      - { series: 'hopline_http_requests_total{route="rest",status="200"}', values: 0+1000x60 }
      - { series: 'hopline_http_requests_total{route="rest",status="500"}', values: 0+9x30 290+20x30 }
      - { series: 'hopline_http_requests_total{route="rest",status="501"}', values: 0+100x60 }
    alert_rule_test:
      - { eval_time: 30m, alertname: HoplineErrors }
      - eval_time: 45m
        alertname: HoplineErrors
        exp_alerts:
          - exp_labels: { severity: critical, route: rest }
            exp_annotations:
              summary: Over 1% of rest requests fail.
              runbook: docs/runbook.md#hoplineerrors

  - name: HoplineErrors sees GraphQL failures inside a 200, and ignores refusals
    interval: 1m
    input_series:
      - { series: 'hopline_http_requests_total{route="graphql",status="200"}', values: 0+2000x60 }
      - { series: 'hopline_http_requests_total{route="graphql",status="500"}', values: 0x60 }
      - { series: 'hopline_graphql_operations_total{outcome="ok"}', values: 0+1000x60 }
      - { series: 'hopline_graphql_operations_total{outcome="refused"}', values: 0+500x60 }
      - { series: 'hopline_graphql_operations_total{outcome="failed"}', values: 0+0x30 30+30x30 }
    alert_rule_test:
      - { eval_time: 30m, alertname: HoplineErrors }
      - eval_time: 45m
        alertname: HoplineErrors
        exp_alerts:
          - exp_labels: { severity: critical, route: graphql }
            exp_annotations:
              summary: Over 1% of graphql requests fail.
              runbook: docs/runbook.md#hoplineerrors

  - name: HoplineRedirectsSlow fires at 2% slow, not at 0.5%
    interval: 1m
    input_series:
      - { series: 'hopline_http_request_duration_seconds_count{route="redirect"}', values: 0+1000x60 }
      - { series: 'hopline_http_request_duration_seconds_bucket{route="redirect",le="0.02"}', values: 0+995x30 30830+980x30 }
    alert_rule_test:
      - { eval_time: 30m, alertname: HoplineRedirectsSlow }
      - { eval_time: 38m, alertname: HoplineRedirectsSlow }
      - eval_time: 50m
        alertname: HoplineRedirectsSlow
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Over 1% of redirects take more than 20 ms.
              runbook: docs/runbook.md#hoplineredirectsslow

  - name: HoplineRedirectsSlow ignores a trickle
    interval: 1m
    input_series:
      - { series: 'hopline_http_request_duration_seconds_count{route="redirect"}', values: 0+1x30 }
      - { series: 'hopline_http_request_duration_seconds_bucket{route="redirect",le="0.02"}', values: 0x30 }
    alert_rule_test:
      - { eval_time: 30m, alertname: HoplineRedirectsSlow }

  - name: HoplineShorteningSlow fires at 2% slow, not at 0.5%
    interval: 1m
    input_series:
      - { series: 'hopline_shorten_duration_seconds_count', values: 0+1000x60 }
      - { series: 'hopline_shorten_duration_seconds_bucket{le="0.2"}', values: 0+995x30 30830+980x30 }
    alert_rule_test:
      - { eval_time: 30m, alertname: HoplineShorteningSlow }
      - { eval_time: 38m, alertname: HoplineShorteningSlow }
      - eval_time: 50m
        alertname: HoplineShorteningSlow
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Over 1% of new links take more than 200 ms.
              runbook: docs/runbook.md#hoplineshorteningslow

  - name: HoplineShorteningSlow ignores a trickle
    interval: 1m
    input_series:
      - { series: 'hopline_shorten_duration_seconds_count', values: 0+1x30 }
      - { series: 'hopline_shorten_duration_seconds_bucket{le="0.2"}', values: 0x30 }
    alert_rule_test:
      - { eval_time: 30m, alertname: HoplineShorteningSlow }

  - name: HoplineNotFoundSurge fires on a rise, not on a high usual rate
    interval: 1m
    input_series:
      - { series: 'hopline_http_requests_total{route="redirect",status="404"}', values: 0+600x120 78000+6000x40 }
    alert_rule_test:
      - { eval_time: 2h, alertname: HoplineNotFoundSurge }
      - eval_time: 140m
        alertname: HoplineNotFoundSurge
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Visits to unknown codes are at five times their usual rate.
              runbook: docs/runbook.md#hoplinenotfoundsurge

  - name: HoplineNotFoundSurge ignores a rise to a low rate
    interval: 1m
    input_series:
      - { series: 'hopline_http_requests_total{route="redirect",status="404"}', values: 0+1x120 240+120x40 }
    alert_rule_test:
      - { eval_time: 140m, alertname: HoplineNotFoundSurge }

  - name: HoplineCacheHitsLow counts both caches, and only warns
    interval: 1m
    input_series:
      - { series: 'hopline_lookups_total{level="memory"}', values: 0+5000x130 }
      - { series: 'hopline_lookups_total{level="redis"}', values: 0+4200x130 }
      - { series: 'hopline_lookups_total{level="mongodb"}', values: 0+800x60 50000+2000x70 }
    alert_rule_test:
      - { eval_time: 1h, alertname: HoplineCacheHitsLow }
      - eval_time: 2h
        alertname: HoplineCacheHitsLow
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Under 90% of lookups are answered from a cache.
              runbook: docs/runbook.md#hoplinecachehitslow

  - name: HoplineCacheHitsLow ignores a quiet installation
    interval: 1m
    input_series:
      - { series: 'hopline_lookups_total{level="memory"}', values: 0+10x60 }
      - { series: 'hopline_lookups_total{level="mongodb"}', values: 0+10x60 }
    alert_rule_test:
      - { eval_time: 1h, alertname: HoplineCacheHitsLow }

  - name: HoplineDown names the process, and lets a restart pass
    interval: 1m
    input_series:
      - { series: 'up{job="hopline",instance="a"}', values: 1x5 0 1x5 0x10 }
      - { series: 'up{job="hopline",instance="b"}', values: 1x30 }
    alert_rule_test:
      - { eval_time: 7m, alertname: HoplineDown }
      - eval_time: 20m
        alertname: HoplineDown
        exp_alerts:
          - exp_labels: { severity: critical, job: hopline, instance: a }
            exp_annotations:
              summary: A Hopline process does not answer, or none is scraped.
              runbook: docs/runbook.md#hoplinedown

  - name: HoplineDown fires when the job is missing
    interval: 1m
    input_series:
      - { series: 'up{job="other"}', values: 1x10 }
    alert_rule_test:
      - eval_time: 5m
        alertname: HoplineDown
        exp_alerts:
          - exp_labels: { severity: critical, job: hopline }
            exp_annotations:
              summary: A Hopline process does not answer, or none is scraped.
              runbook: docs/runbook.md#hoplinedown

  - name: HoplineMongoDBDown fires when one process is cut off, and lets a failover pass
    interval: 1m
    input_series:
      - { series: 'hopline_store_up{store="mongodb",instance="a"}', values: 1x5 0 1x5 0x15 }
      - { series: 'hopline_store_up{store="mongodb",instance="b"}', values: 1x30 }
      - { series: 'hopline_store_up{store="redis",instance="a"}', values: 0x30 }
    alert_rule_test:
      - { eval_time: 7m, alertname: HoplineMongoDBDown }
      - eval_time: 25m
        alertname: HoplineMongoDBDown
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: 1 of the processes cannot reach MongoDB.
              runbook: docs/runbook.md#hoplinemongodbdown

  - name: HoplineRedisDown fires when one process is cut off, and lets a failover pass
    interval: 1m
    input_series:
      - { series: 'hopline_store_up{store="redis",instance="a"}', values: 1x5 0 1x5 0x15 }
      - { series: 'hopline_store_up{store="redis",instance="b"}', values: 1x30 }
      - { series: 'hopline_store_up{store="mongodb",instance="a"}', values: 0x30 }
    alert_rule_test:
      - { eval_time: 7m, alertname: HoplineRedisDown }
      - eval_time: 25m
        alertname: HoplineRedisDown
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: 1 of the processes cannot reach Redis.
              runbook: docs/runbook.md#hoplineredisdown

  - name: HoplineDiskFilling gives way to HoplineDiskLow at the reserve
    interval: 1m
    input_series:
      - { series: 'hopline_disk_free_bytes{disk="mongodb"}', values: 200x20 150x20 99x20 }
      - { series: 'hopline_disk_reserve_bytes{disk="mongodb"}', values: 100x62 }
      - { series: 'hopline_disk_free_bytes{disk="data"}', values: 900x62 }
      - { series: 'hopline_disk_reserve_bytes{disk="data"}', values: 100x62 }
    alert_rule_test:
      - { eval_time: 20m, alertname: HoplineDiskFilling }
      - eval_time: 40m
        alertname: HoplineDiskFilling
        exp_alerts:
          - exp_labels: { severity: warning, disk: mongodb }
            exp_annotations:
              summary: The mongodb disk has less than twice its reserve left.
              runbook: docs/runbook.md#hoplinediskfilling
      - { eval_time: 40m, alertname: HoplineDiskLow }
      - { eval_time: 45m, alertname: HoplineDiskFilling }
      - eval_time: 45m
        alertname: HoplineDiskLow
        exp_alerts:
          - exp_labels: { severity: critical, disk: mongodb }
            exp_annotations:
              summary: The mongodb disk is down to its reserve.
              runbook: docs/runbook.md#hoplinedisklow

  - name: HoplineKeyPoolLow fires under 10,000
    interval: 1m
    input_series:
      - { series: 'hopline_key_pool_codes', values: 10000x30 9999x40 }
      - { series: 'hopline_key_pool_target_codes', values: 1000000x70 }
    alert_rule_test:
      - { eval_time: 30m, alertname: HoplineKeyPoolLow }
      - eval_time: 40m
        alertname: HoplineKeyPoolLow
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: The key pool is nearly empty and is not being refilled.
              runbook: docs/runbook.md#hoplinekeypoollow

  - name: HoplineKeyPoolLow holds a small pool to a tenth of its size
    interval: 1m
    input_series:
      - { series: 'hopline_key_pool_codes', values: 600x30 400x40 }
      - { series: 'hopline_key_pool_target_codes', values: 5000x70 }
    alert_rule_test:
      - { eval_time: 30m, alertname: HoplineKeyPoolLow }
      - eval_time: 40m
        alertname: HoplineKeyPoolLow
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: The key pool is nearly empty and is not being refilled.
              runbook: docs/runbook.md#hoplinekeypoollow

  - name: HoplineKeyPoolLow ignores a pool that is off
    interval: 1m
    input_series:
      - { series: 'hopline_key_pool_codes', values: 0x30 }
      - { series: 'hopline_key_pool_target_codes', values: 0x30 }
    alert_rule_test:
      - { eval_time: 30m, alertname: HoplineKeyPoolLow }

  - name: HoplineCounterSpaceLow fires past 80%
    interval: 1m
    input_series:
      - { series: 'hopline_code_counter_used_ratio', values: 0.79x30 0.81x40 }
    alert_rule_test:
      - { eval_time: 30m, alertname: HoplineCounterSpaceLow }
      - eval_time: 40m
        alertname: HoplineCounterSpaceLow
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Over 80% of the COMPACT codes are used.
              runbook: docs/runbook.md#hoplinecounterspacelow

  - name: HoplineAnalyticsLagging sees stored clicks that are not counted
    interval: 1m
    input_series:
      - { series: 'hopline_analytics_lag_seconds', values: 50x30 90x40 }
      - { series: 'hopline_spool_oldest_seconds', values: 0x70 }
    alert_rule_test:
      - { eval_time: 30m, alertname: HoplineAnalyticsLagging }
      - eval_time: 40m
        alertname: HoplineAnalyticsLagging
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Clicks take over a minute to reach the statistics.
              runbook: docs/runbook.md#hoplineanalyticslagging

  - name: HoplineAnalyticsLagging sees clicks that wait on one server
    interval: 1m
    input_series:
      - { series: 'hopline_analytics_lag_seconds', values: 0x70 }
      - { series: 'hopline_spool_oldest_seconds{instance="a"}', values: 1x30 90x40 }
      - { series: 'hopline_spool_oldest_seconds{instance="b"}', values: 0x70 }
    alert_rule_test:
      - { eval_time: 30m, alertname: HoplineAnalyticsLagging }
      - eval_time: 40m
        alertname: HoplineAnalyticsLagging
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Clicks take over a minute to reach the statistics.
              runbook: docs/runbook.md#hoplineanalyticslagging

  - name: HoplineSpoolFilling fires past half
    interval: 1m
    input_series:
      - { series: 'hopline_spool_bytes{instance="a"}', values: 490x30 510x40 }
      - { series: 'hopline_spool_limit_bytes{instance="a"}', values: 1000x70 }
    alert_rule_test:
      - { eval_time: 30m, alertname: HoplineSpoolFilling }
      - eval_time: 50m
        alertname: HoplineSpoolFilling
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations:
              summary: The click spool of a is half full, or will be full within an hour.
              runbook: docs/runbook.md#hoplinespoolfilling

  - name: HoplineSpoolFilling fires early on a fast rise
    interval: 1m
    input_series:
      - { series: 'hopline_spool_bytes{instance="a"}', values: 0+20x20 }
      - { series: 'hopline_spool_limit_bytes{instance="a"}', values: 1000x20 }
      - { series: 'hopline_spool_bytes{instance="b"}', values: 200+1x20 }
      - { series: 'hopline_spool_limit_bytes{instance="b"}', values: 1000x20 }
    alert_rule_test:
      - { eval_time: 4m, alertname: HoplineSpoolFilling }
      - eval_time: 12m
        alertname: HoplineSpoolFilling
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations:
              summary: The click spool of a is half full, or will be full within an hour.
              runbook: docs/runbook.md#hoplinespoolfilling

  - name: HoplineClicksDropped fires for one click, and not for a restart
    interval: 1m
    input_series:
      - { series: 'hopline_clicks_dropped_total{instance="a"}', values: 0x10 1x20 0x10 }
    alert_rule_test:
      - { eval_time: 10m, alertname: HoplineClicksDropped }
      - eval_time: 12m
        alertname: HoplineClicksDropped
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations:
              summary: a has dropped clicks.
              runbook: docs/runbook.md#hoplineclicksdropped
      - { eval_time: 35m, alertname: HoplineClicksDropped }

  - name: HoplineJobStalled measures each job by its own period
    interval: 1m
    input_series:
      - { series: 'hopline_job_period_seconds{queue="expiry"}', values: 5x60 }
      - { series: 'hopline_job_last_success_timestamp_seconds{queue="expiry"}', values: 0+60x30 1800x30 }
      - { series: 'hopline_job_period_seconds{queue="reputation"}', values: 3600x60 }
      - { series: 'hopline_job_last_success_timestamp_seconds{queue="reputation"}', values: 0x60 }
    alert_rule_test:
      - { eval_time: 40m, alertname: HoplineJobStalled }
      - eval_time: 50m
        alertname: HoplineJobStalled
        exp_alerts:
          - exp_labels: { severity: warning, queue: expiry }
            exp_annotations:
              summary: The job expiry has stopped succeeding.
              runbook: docs/runbook.md#hoplinejobstalled

  - name: HoplineNoJobs fires once Redis is back empty, until a worker starts
    interval: 1m
    input_series:
      - { series: 'hopline_store_up{store="redis",instance="a"}', values: 0x30 1x40 }
      - { series: 'hopline_job_period_seconds{queue="expiry"}', values: _x50 5x20 }
    alert_rule_test:
      - { eval_time: 30m, alertname: HoplineNoJobs }
      - eval_time: 45m
        alertname: HoplineNoJobs
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: No worker has run on this Redis.
              runbook: docs/runbook.md#hoplinenojobs
      - { eval_time: 55m, alertname: HoplineNoJobs }

  - name: HoplineReputationBacklog lets a burst pass
    interval: 1m
    input_series:
      - { series: 'hopline_provider_backlog_links{provider="safe-browsing"}', values: 5000x40 0x10 500x90 }
    alert_rule_test:
      - { eval_time: 40m, alertname: HoplineReputationBacklog }
      - { eval_time: 100m, alertname: HoplineReputationBacklog }
      - eval_time: 2h
        alertname: HoplineReputationBacklog
        exp_alerts:
          - exp_labels: { severity: warning, provider: safe-browsing }
            exp_annotations:
              summary: New links have been waiting for safe-browsing for an hour.
              runbook: docs/runbook.md#hoplinereputationbacklog

  - name: HoplineBlockListFailing lets one failed load pass
    interval: 1m
    input_series:
      - { series: 'hopline_list_failing{source="hosts.txt"}', values: 1x60 0x60 1x200 }
    alert_rule_test:
      - { eval_time: 1h, alertname: HoplineBlockListFailing }
      - { eval_time: 4h, alertname: HoplineBlockListFailing }
      - eval_time: 310m
        alertname: HoplineBlockListFailing
        exp_alerts:
          - exp_labels: { severity: warning, source: hosts.txt }
            exp_annotations:
              summary: The block list hosts.txt has not loaded for three hours.
              runbook: docs/runbook.md#hoplineblocklistfailing

  - name: HoplineBackupOld expects one a day without a schedule
    interval: 5m
    input_series:
      - { series: 'hopline_backup_last_success_timestamp_seconds', values: 1x330 }
    alert_rule_test:
      - { eval_time: 25h, alertname: HoplineBackupOld }
      - eval_time: 27h
        alertname: HoplineBackupOld
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: The last backup is overdue.
              runbook: docs/runbook.md#hoplinebackupold

  - name: HoplineBackupOld follows the schedule
    interval: 1m
    input_series:
      - { series: 'hopline_backup_last_success_timestamp_seconds', values: 1x240 }
      - { series: 'hopline_backup_interval_seconds{instance="a"}', values: 3600x240 }
    alert_rule_test:
      - { eval_time: 170m, alertname: HoplineBackupOld }
      - eval_time: 200m
        alertname: HoplineBackupOld
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: The last backup is overdue.
              runbook: docs/runbook.md#hoplinebackupold

  - name: HoplineBackupMissing gives a new installation a day, and ends with the first backup
    interval: 5m
    input_series:
      - { series: 'hopline_store_up{store="mongodb",instance="a"}', values: 1x100 0 1x250 }
      - { series: 'hopline_backup_last_success_timestamp_seconds', values: _x336 100800x14 }
    alert_rule_test:
      - { eval_time: 25h, alertname: HoplineBackupMissing }
      - eval_time: 27h
        alertname: HoplineBackupMissing
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: No backup has ever been taken.
              runbook: docs/runbook.md#hoplinebackupmissing
      - { eval_time: 29h, alertname: HoplineBackupMissing }

  - name: HoplineCertificateExpiring fires until the certificate is renewed
    interval: 1m
    input_series:
      - { series: 'hopline_certificate_expiry_timestamp_seconds{host="go.example.com"}', values: 871200x240 7776000x20 }
    alert_rule_test:
      - { eval_time: 2h, alertname: HoplineCertificateExpiring }
      - eval_time: 200m
        alertname: HoplineCertificateExpiring
        exp_alerts:
          - exp_labels: { severity: warning, host: go.example.com }
            exp_annotations:
              summary: The certificate of go.example.com expires within 10 days.
              runbook: docs/runbook.md#hoplinecertificateexpiring
      - { eval_time: 250m, alertname: HoplineCertificateExpiring }

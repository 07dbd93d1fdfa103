# The least that a Prometheus needs for one machine. Add an `alerting` section to be notified.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # The rules and the dashboard expect this name, for servers and workers alike.
  - job_name: hopline
    static_configs:
      # Each process's HOPLINE_OPS_ADDR. A separate worker has 127.0.0.1:9465.
      - targets: ["127.0.0.1:9464"]

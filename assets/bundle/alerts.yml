# Alert rules for Prometheus, which scrapes /metrics at the run's status address:
#
#   scrape_configs:
#     - job_name: cep
#       authorization: {credentials_file: FILE}  # with the setting status.token
#       static_configs: [{targets: ["HOST:7780"]}]
groups:
  - name: cep
    rules:
      - alert: CepUnreachable
        expr: up{job="cep"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "The run does not answer. See ./run status."}
      - alert: CepFailed
        expr: cep_unhealthy{reason="failure"} == 1
        labels: {severity: critical}
        annotations: {summary: "The run has failed, and may miss detections. See ./run status."}
      - alert: CepDegraded
        expr: cep_unhealthy{reason!="failure"} == 1
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "The run is degraded: {{ $labels.reason }}. See ./run status."}
      - alert: CepNearCapacity
        expr: cep_capacity_ratio > 0.9
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The machine {{ $labels.machine }} is about to fall behind."}

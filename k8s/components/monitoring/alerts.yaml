# Written by `make k8s`. Do not edit.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: stockline
  labels:
    app.kubernetes.io/name: stockline
spec:
  groups:
    - name: stockline-pipeline
      rules:
        - alert: StocklineServiceMissing
          expr: |
            group by (namespace, service) (last_over_time(stockline_ready[1d]))
            unless group by (namespace, service) (stockline_ready)
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: No replica of {{ $labels.service }} is running
            runbook: docs/runbook.md#stocklineservicemissing
        - alert: StocklineProcessDown
          expr: up{job=~"stockline.*"} == 0
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: "{{ $labels.instance }} of {{ $labels.job }} cannot be scraped"
            runbook: docs/runbook.md#stocklineprocessdown
        - alert: StocklineNotReady
          expr: stockline_ready{service!="mailer"} == 0
          for: 10m
          labels:
            severity: critical
          annotations:
            summary: "{{ $labels.service }} at {{ $labels.instance }} is not serving all of its partitions"
            runbook: docs/runbook.md#stocklinenotready
        - alert: StocklineStandbyBehind
          expr: stockline_standby_partitions{state="behind"} > 0
          for: 30m
          labels:
            severity: warning
          annotations:
            summary: "{{ $labels.service }} at {{ $labels.instance }} has standbys that are not ready to take over"
            runbook: docs/runbook.md#stocklinestandbybehind
        - alert: StocklinePartitionHalted
          expr: sum by (namespace, service, topic) (stockline_halted_partitions) > 0
          labels:
            severity: critical
          annotations:
            summary: A partition of {{ $labels.service }} has halted at a fault in {{ $labels.topic }}
            runbook: docs/runbook.md#stocklinepartitionhalted
        - alert: StocklineStalled
          expr: stockline_lag_records{service!="mailer"} > 0 and rate(stockline_messages_total[5m]) == 0
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: "{{ $labels.service }} at {{ $labels.instance }} has stopped reading {{ $labels.topic }}"
            runbook: docs/runbook.md#stocklinestalled
        - alert: StocklineLagGrowing
          expr: |
            sum by (namespace, service, topic) (stockline_lag_records) > 1000
            and sum by (namespace, service, topic) (deriv(stockline_lag_records[10m])) > 0
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: "{{ $labels.service }} is falling behind on {{ $labels.topic }}"
            runbook: docs/runbook.md#stocklinelaggrowing
        - alert: StocklineRecovering
          expr: sum by (namespace, service, reason) (increase(stockline_recoveries_total[5m])) > 5
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: '{{ $labels.service }} keeps retrying after "{{ $labels.reason }}"'
            runbook: docs/runbook.md#stocklinerecovering
        - alert: StocklineSlowCommits
          expr: |
            histogram_quantile(0.99,
              sum by (namespace, service, le) (rate(stockline_commit_duration_seconds_bucket[5m]))) > 1
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: The P99 commit of {{ $labels.service }} takes over a second
            runbook: docs/runbook.md#stocklineslowcommits
        - alert: StocklineDeadLetters
          expr: |
            # A series that begins with its first dead letter shows no increase.
            sum by (namespace, topic) (
              (stockline_dead_letters_total unless stockline_dead_letters_total offset 15m)
              or increase(stockline_dead_letters_total[15m])) > 0
          labels:
            severity: warning
          annotations:
            summary: Records of {{ $labels.topic }} were refused
            runbook: docs/runbook.md#stocklinedeadletters
        - alert: StocklineMailStuck
          expr: stockline_ready{service="mailer"} == 0 or sum by (namespace) (increase(stockline_mails_total{result="deferred"}[6h])) > 0 unless sum by (namespace) (increase(stockline_mails_total{result="sent"}[6h])) > 0
          for: 30m
          labels:
            severity: warning
          annotations:
            summary: Mail is not going out
            runbook: docs/runbook.md#stocklinemailstuck
    - name: stockline-stock
      rules:
        - alert: StocklineChannelStale
          expr: max by (namespace, channel) (stockline_channel_stale) == 1
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: "{{ $labels.channel }} is not taking its figures"
            runbook: docs/runbook.md#stocklinechannelstale
        - alert: StocklineSlowSync
          expr: max by (namespace, channel) (stockline_sync_latency_p99_seconds) > 90
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: Figures take over 90 seconds to reach {{ $labels.channel }}
            runbook: docs/runbook.md#stocklineslowsync
        - alert: StocklineReservationConflicts
          expr: |
            sum by (namespace) (increase(stockline_reservation_conflicts_total[1d]))
              / sum by (namespace) (increase(stockline_order_lines_total[1d])) > 0.003
            and sum by (namespace) (increase(stockline_reservation_conflicts_total[1d])) >= 3
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: Stock could not cover over 0.3% of the order lines of the last day
            runbook: docs/runbook.md#stocklinereservationconflicts
        - alert: StocklineCountDrift
          expr: sum by (namespace) (stockline_count_drift_units) / sum by (namespace) (stockline_count_book_units) > 0.01
          for: 1h
          labels:
            severity: warning
          annotations:
            summary: Counts differ from the book by over 1%
            runbook: docs/runbook.md#stocklinecountdrift
        - alert: StocklineStrandedReservations
          expr: sum by (namespace) (stockline_stranded_reservations) > 0
          for: 1h
          labels:
            severity: warning
          annotations:
            summary: Some orders have held stock for over 48 hours
            runbook: docs/runbook.md#stocklinestrandedreservations
        - alert: StocklineSnapshotHeld
          expr: sum by (namespace, state) (stockline_snapshots_open{state=~"held|incomplete"}) > 0
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: A complete snapshot is {{ $labels.state }}, and waits for a decision
            runbook: docs/runbook.md#stocklinesnapshotheld
        - alert: StocklineLotsOverdue
          expr: sum by (namespace) (stockline_lots_overdue) > 0
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: Some lots are past their end and have not settled
            runbook: docs/runbook.md#stocklinelotsoverdue

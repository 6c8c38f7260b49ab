# Rules for the meters of dev.sluice.metrics.PoolMetrics. A lane's name is "pool/lane", and its pool counts its tasks too.
groups:
  # The queries worth plotting. A rate needs two samples, and at Prometheus's default scrape interval a minute holds only
  # one. So each falls back on the last two samples, for as long as the series is still being scraped.
  - name: sluice.queries
    rules:
      # The share of the pool's most threads that was busy. Tasks that are still running count.
      - record: sluice:utilization:ratio1m
        expr: (rate(executor_busy_seconds_total[1m]) or irate(executor_busy_seconds_total[5m])) / executor_pool_max_threads
      - record: sluice:queue_fill:ratio
        expr: executor_queued_tasks / clamp_min(executor_queued_tasks + executor_queue_remaining_tasks, 1)
      - record: sluice:queue_age:max1m
        expr: max_over_time(executor_queue_age_seconds[1m]) or executor_queue_age_seconds
      - record: sluice:wait_seconds:mean1m
        expr: |
          rate(executor_idle_seconds_sum[1m]) / rate(executor_idle_seconds_count[1m])
            or (irate(executor_idle_seconds_sum[5m]) / irate(executor_idle_seconds_count[5m]) and executor_idle_seconds_count)
      - record: sluice:run_seconds:mean1m
        expr: |
          rate(executor_seconds_sum[1m]) / rate(executor_seconds_count[1m])
            or (irate(executor_seconds_sum[5m]) / irate(executor_seconds_count[5m]) and executor_seconds_count)
      - record: sluice:finished:rate1m
        expr: |
          sum without (ending) (
            rate(executor_ended_tasks_total{ending=~"completed|failed"}[1m])
              or (irate(executor_ended_tasks_total{ending=~"completed|failed"}[5m]) and executor_ended_tasks_total)
          )
      - record: sluice:failed:rate1m
        expr: |
          rate(executor_failed_tasks_total[1m])
            or (irate(executor_failed_tasks_total[5m]) and executor_failed_tasks_total)
      # Tasks that never ran: turned away, dropped or expired.
      - record: sluice:lost:rate1m
        expr: |
          sum without (ending) (
            rate(executor_ended_tasks_total{ending=~"rejected|discarded|expired"}[1m])
              or (irate(executor_ended_tasks_total{ending=~"rejected|discarded|expired"}[5m]) and executor_ended_tasks_total)
          )
      - record: sluice:threads_started:rate1m
        expr: |
          rate(executor_pool_started_threads_total[1m])
            or (irate(executor_pool_started_threads_total[5m]) and executor_pool_started_threads_total)

  - name: sluice.alerts
    rules:
      - alert: SluiceLosingTasks
        expr: sluice:lost:rate1m > 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.name }} is rejecting, dropping or expiring tasks. Take a dump to see what holds its threads."
      - alert: SluiceStuck
        expr: executor_queued_tasks > 0 and sluice:finished:rate1m == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.name }} has tasks queued and is finishing none. It is blocked, deadlocked or paused."
      - alert: SluiceCannotStartThreads
        expr: increase(executor_rejections_tasks_total{reason="no_thread"}[5m]) > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.name }} could not start a thread. Check the limits on processes and memory."
      - alert: SluiceSaturated
        # The limit is below the most threads only in an adaptive pool.
        expr: sluice:utilization:ratio1m * executor_pool_max_threads / executor_limit_tasks > 0.9 and executor_queued_tasks > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.name }} has had nearly all of its threads busy, and tasks waiting, for 10 minutes."
      - alert: SluiceQueueStale
        expr: executor_queue_age_seconds > 30
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "A task has waited in {{ $labels.name }} for over 30 seconds."
      - alert: SluiceTasksFailing
        expr: sluice:failed:rate1m / sluice:finished:rate1m > 0.1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Over a tenth of the tasks of {{ $labels.name }} are failing."

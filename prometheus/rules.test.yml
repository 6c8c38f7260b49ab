# For "promtool test rules". In each case one pool is sick and another only looks it. Each runs with a scrape every 15
# seconds, and again with one every minute. Most evaluations then fall between two scrapes, as they do on a real server.
rule_files:
  - rules.yml
evaluation_interval: 15s
group_eval_order: [sluice.queries, sluice.alerts]

tests:
  - name: rejections that go on, and not one burst
    interval: 15s
    input_series:
      - { series: 'executor_ended_tasks_total{name="sick",ending="rejected"}', values: 0+5x40 }
      - { series: 'executor_ended_tasks_total{name="well",ending="rejected"}', values: 0 0 0 0 0 0 0 0 0 0 0 0 0 0 500+0x26 }
    alert_rule_test: &losing
      - { eval_time: 1m, alertname: SluiceLosingTasks, exp_alerts: [] }
      - eval_time: 4m
        alertname: SluiceLosingTasks
        exp_alerts:
          - exp_labels: { name: sick, severity: critical }
            exp_annotations:
              summary: "sick is rejecting, dropping or expiring tasks. Take a dump to see what holds its threads."

  - name: rejections that go on, and not one burst, scraped each minute
    interval: 1m
    input_series:
      - { series: 'executor_ended_tasks_total{name="sick",ending="rejected"}', values: 0+20x10 }
      - { series: 'executor_ended_tasks_total{name="well",ending="rejected"}', values: 0 0 500+0x8 }
    alert_rule_test: *losing

  - name: a queue that does not move, and not an idle pool
    interval: 15s
    input_series:
      - { series: 'executor_queued_tasks{name="sick"}', values: 7+0x40 }
      - { series: 'executor_ended_tasks_total{name="sick",ending="completed"}', values: 90+0x40 }
      - { series: 'executor_queued_tasks{name="well"}', values: 0+0x40 }
      - { series: 'executor_ended_tasks_total{name="well",ending="completed"}', values: 90+0x40 }
    alert_rule_test: &stuck
      - { eval_time: 1m, alertname: SluiceStuck, exp_alerts: [] }
      - eval_time: 4m
        alertname: SluiceStuck
        exp_alerts:
          - exp_labels: { name: sick, severity: critical }
            exp_annotations:
              summary: "sick has tasks queued and is finishing none. It is blocked, deadlocked or paused."

  - name: a queue that does not move, and not an idle pool, scraped each minute
    interval: 1m
    input_series:
      - { series: 'executor_queued_tasks{name="sick"}', values: 7+0x10 }
      - { series: 'executor_ended_tasks_total{name="sick",ending="completed"}', values: 90+0x10 }
      - { series: 'executor_queued_tasks{name="well"}', values: 0+0x10 }
      - { series: 'executor_ended_tasks_total{name="well",ending="completed"}', values: 90+0x10 }
    alert_rule_test: *stuck

  - name: no thread, and not a full pool
    interval: 15s
    input_series:
      - { series: 'executor_rejections_tasks_total{name="sick",reason="no_thread"}', values: 0+0x8 1+0x30 }
      - { series: 'executor_rejections_tasks_total{name="well",reason="full"}', values: 0+5x40 }
    alert_rule_test: &no-thread
      - { eval_time: 1m, alertname: SluiceCannotStartThreads, exp_alerts: [] }
      - eval_time: 4m
        alertname: SluiceCannotStartThreads
        exp_alerts:
          - exp_labels: { name: sick, severity: critical, reason: no_thread }
            exp_annotations:
              summary: "sick could not start a thread. Check the limits on processes and memory."

  - name: no thread, and not a full pool, scraped each minute
    interval: 1m
    input_series:
      - { series: 'executor_rejections_tasks_total{name="sick",reason="no_thread"}', values: 0+0x2 1+0x7 }
      - { series: 'executor_rejections_tasks_total{name="well",reason="full"}', values: 0+20x10 }
    alert_rule_test: *no-thread

  - name: busy with tasks waiting, and not just busy
    interval: 15s
    input_series:
      - { series: 'executor_busy_seconds_total{name="sick"}', values: 0+60x60 }
      - { series: 'executor_pool_max_threads{name="sick"}', values: 4+0x60 }
      - { series: 'executor_limit_tasks{name="sick"}', values: 4+0x60 }
      - { series: 'executor_queued_tasks{name="sick"}', values: 5+0x60 }
      - { series: 'executor_busy_seconds_total{name="well"}', values: 0+60x60 }
      - { series: 'executor_pool_max_threads{name="well"}', values: 4+0x60 }
      - { series: 'executor_limit_tasks{name="well"}', values: 4+0x60 }
      - { series: 'executor_queued_tasks{name="well"}', values: 0+0x60 }
    alert_rule_test: &saturated
      - { eval_time: 9m, alertname: SluiceSaturated, exp_alerts: [] }
      - eval_time: 12m
        alertname: SluiceSaturated
        exp_alerts:
          - exp_labels: { name: sick, severity: warning }
            exp_annotations:
              summary: "sick has had nearly all of its threads busy, and tasks waiting, for 10 minutes."

  - name: busy with tasks waiting, and not just busy, scraped each minute
    interval: 1m
    input_series:
      - { series: 'executor_busy_seconds_total{name="sick"}', values: 0+240x15 }
      - { series: 'executor_pool_max_threads{name="sick"}', values: 1000+0x15 }
      - { series: 'executor_limit_tasks{name="sick"}', values: 4+0x15 }
      - { series: 'executor_queued_tasks{name="sick"}', values: 5+0x15 }
      - { series: 'executor_busy_seconds_total{name="well"}', values: 0+240x15 }
      - { series: 'executor_pool_max_threads{name="well"}', values: 4+0x15 }
      - { series: 'executor_limit_tasks{name="well"}', values: 4+0x15 }
      - { series: 'executor_queued_tasks{name="well"}', values: 0+0x15 }
    alert_rule_test: *saturated

  - name: an old task, and not a young one
    interval: 15s
    input_series:
      - { series: 'executor_queue_age_seconds{name="sick"}', values: 0+15x40 }
      - { series: 'executor_queue_age_seconds{name="well"}', values: 2+0x40 }
    alert_rule_test: &stale
      - { eval_time: 2m, alertname: SluiceQueueStale, exp_alerts: [] }
      - eval_time: 4m
        alertname: SluiceQueueStale
        exp_alerts:
          - exp_labels: { name: sick, severity: warning }
            exp_annotations:
              summary: "A task has waited in sick for over 30 seconds."

  - name: an old task, and not a young one, scraped each minute
    interval: 1m
    input_series:
      - { series: 'executor_queue_age_seconds{name="sick"}', values: 0+60x10 }
      - { series: 'executor_queue_age_seconds{name="well"}', values: 2+0x10 }
    alert_rule_test: *stale

  - name: a fifth failing, and not one in a hundred
    interval: 15s
    input_series:
      - { series: 'executor_failed_tasks_total{name="sick"}', values: 0+20x40 }
      - { series: 'executor_ended_tasks_total{name="sick",ending="failed"}', values: 0+20x40 }
      - { series: 'executor_ended_tasks_total{name="sick",ending="completed"}', values: 0+80x40 }
      - { series: 'executor_failed_tasks_total{name="well"}', values: 0+1x40 }
      - { series: 'executor_ended_tasks_total{name="well",ending="failed"}', values: 0+1x40 }
      - { series: 'executor_ended_tasks_total{name="well",ending="completed"}', values: 0+99x40 }
    alert_rule_test: &failing
      - { eval_time: 4m, alertname: SluiceTasksFailing, exp_alerts: [] }
      - eval_time: 7m
        alertname: SluiceTasksFailing
        exp_alerts:
          - exp_labels: { name: sick, severity: warning }
            exp_annotations:
              summary: "Over a tenth of the tasks of sick are failing."

  - name: a fifth failing, and not one in a hundred, scraped each minute
    interval: 1m
    input_series:
      - { series: 'executor_failed_tasks_total{name="sick"}', values: 0+80x10 }
      - { series: 'executor_ended_tasks_total{name="sick",ending="failed"}', values: 0+80x10 }
      - { series: 'executor_ended_tasks_total{name="sick",ending="completed"}', values: 0+320x10 }
      - { series: 'executor_failed_tasks_total{name="well"}', values: 0+4x10 }
      - { series: 'executor_ended_tasks_total{name="well",ending="failed"}', values: 0+4x10 }
      - { series: 'executor_ended_tasks_total{name="well",ending="completed"}', values: 0+396x10 }
    alert_rule_test: *failing

  - name: every query has a value between two scrapes a minute apart
    interval: 1m
    input_series:
      - { series: 'executor_idle_seconds_sum{name="p"}', values: 0+120x5 }
      - { series: 'executor_idle_seconds_count{name="p"}', values: 0+60x5 }
      - { series: 'executor_seconds_sum{name="p"}', values: 0+180x5 }
      - { series: 'executor_seconds_count{name="p"}', values: 0+60x5 }
      - { series: 'executor_pool_started_threads_total{name="p"}', values: 0+30x5 }
    promql_expr_test:
      - expr: '{__name__=~"sluice:.*"}'
        eval_time: 3m30s
        exp_samples:
          - { labels: 'sluice:wait_seconds:mean1m{name="p"}', value: 2 }
          - { labels: 'sluice:run_seconds:mean1m{name="p"}', value: 3 }
          - { labels: 'sluice:threads_started:rate1m{name="p"}', value: 0.5 }

  - name: the last burst of a process that has gone
    interval: 1m
    input_series:
      - { series: 'executor_ended_tasks_total{name="well",ending="rejected"}', values: 0 0 500 stale }
    alert_rule_test:
      - { eval_time: 4m30s, alertname: SluiceLosingTasks, exp_alerts: [] }

# For "promtool test rules". In each case one pool is sick and another only looks it.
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
    alert_rule_test:
      - { eval_time: 1m, alertname: SluiceLosingTasks, exp_alerts: [] }
      - eval_time: 4m
        alertname: SluiceLosingTasks
        exp_alerts:
          - exp_labels: { name: sick, severity: critical }
            exp_annotations:
              summary: "sick is rejecting, dropping or expiring tasks. Take a dump to see what holds its threads."

  - name: a queue that does not move, and not an idle pool
    interval: 15s
    input_series:
      - { series: 'executor_queued_tasks{name="sick"}', values: 7+0x40 }
      - { series: 'executor_ended_tasks_total{name="sick",ending="completed"}', values: 90+0x40 }
      - { series: 'executor_queued_tasks{name="well"}', values: 0+0x40 }
      - { series: 'executor_ended_tasks_total{name="well",ending="completed"}', values: 90+0x40 }
    alert_rule_test:
      - { eval_time: 1m, alertname: SluiceStuck, exp_alerts: [] }
      - eval_time: 4m
        alertname: SluiceStuck
        exp_alerts:
          - exp_labels: { name: sick, severity: critical }
            exp_annotations:
              summary: "sick has tasks queued and is finishing none. It is blocked, deadlocked or paused."

  - name: no thread, and not a full pool
    interval: 15s
    input_series:
      - { series: 'executor_rejections_tasks_total{name="sick",reason="no_thread"}', values: 0+0x8 1+0x30 }
      - { series: 'executor_rejections_tasks_total{name="well",reason="full"}', values: 0+5x40 }
    alert_rule_test:
      - { eval_time: 1m, alertname: SluiceCannotStartThreads, exp_alerts: [] }
      - eval_time: 4m
        alertname: SluiceCannotStartThreads
        exp_alerts:
          - exp_labels: { name: sick, severity: critical, reason: no_thread }
            exp_annotations:
              summary: "sick could not start a thread. Check the limits on processes and memory."

  - name: busy with tasks waiting, and not just busy
    interval: 15s
    input_series:
      - { series: 'executor_busy_seconds_total{name="sick"}', values: 0+60x60 }
      - { series: 'executor_pool_max_threads{name="sick"}', values: 4+0x60 }
      - { series: 'executor_queued_tasks{name="sick"}', values: 5+0x60 }
      - { series: 'executor_busy_seconds_total{name="well"}', values: 0+60x60 }
      - { series: 'executor_pool_max_threads{name="well"}', values: 4+0x60 }
      - { series: 'executor_queued_tasks{name="well"}', values: 0+0x60 }
    alert_rule_test:
      - { eval_time: 9m, alertname: SluiceSaturated, exp_alerts: [] }
      - eval_time: 12m
        alertname: SluiceSaturated
        exp_alerts:
          - exp_labels: { name: sick, severity: warning }
            exp_annotations:
              summary: "sick has had nearly all of its threads busy, and tasks waiting, for 10 minutes."

  - name: an old task, and not a young one
    interval: 15s
    input_series:
      - { series: 'executor_queue_age_seconds{name="sick"}', values: 0+15x40 }
      - { series: 'executor_queue_age_seconds{name="well"}', values: 2+0x40 }
    alert_rule_test:
      - { eval_time: 2m, alertname: SluiceQueueStale, exp_alerts: [] }
      - eval_time: 4m
        alertname: SluiceQueueStale
        exp_alerts:
          - exp_labels: { name: sick, severity: warning }
            exp_annotations:
              summary: "A task has waited in sick for over 30 seconds."

  - name: a fifth failing, and not one in a hundred
    interval: 15s
    input_series:
      - { series: 'executor_failed_tasks_total{name="sick"}', values: 0+20x40 }
      - { series: 'executor_ended_tasks_total{name="sick",ending="failed"}', values: 0+20x40 }
      - { series: 'executor_ended_tasks_total{name="sick",ending="completed"}', values: 0+80x40 }
      - { series: 'executor_failed_tasks_total{name="well"}', values: 0+1x40 }
      - { series: 'executor_ended_tasks_total{name="well",ending="failed"}', values: 0+1x40 }
      - { series: 'executor_ended_tasks_total{name="well",ending="completed"}', values: 0+99x40 }
    alert_rule_test:
      - { eval_time: 4m, alertname: SluiceTasksFailing, exp_alerts: [] }
      - eval_time: 7m
        alertname: SluiceTasksFailing
        exp_alerts:
          - exp_labels: { name: sick, severity: warning }
            exp_annotations:
              summary: "Over a tenth of the tasks of sick are failing."

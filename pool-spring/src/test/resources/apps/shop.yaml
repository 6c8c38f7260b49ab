sluice:
  task-executor: mail
  task-scheduler: jobs
  pools:
    app:
      threads: 2
      lanes:
        reports:
    mail:
    jobs:
      scheduled: true
  limiters:
    partner:

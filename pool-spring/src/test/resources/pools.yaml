sluice:
  pools:
    order-events:
      core-threads: 2
      maxThreads: 4
      queue-capacity: 10_000
      keep-alive: ${idle.time:90s}
      run-deadline: off
    plain:

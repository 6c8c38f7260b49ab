sluice:
  tomcat-executor: http
  task-scheduler: jobs
  pools:
    http:
      max-threads: 200
      growth: threads-first
    app:
      threads: 16
      run-deadline: 5s
      lanes:
        db:
          threads: 8
          queue-capacity: 200
        mail:
          threads: 2
    jobs:
      scheduled: true
      threads: 1
  limiters:
    partner:
      threads: 20
      max-wait: 500ms

spring.datasource.hikari.maximum-pool-size: 8
logging.pattern.level: "%5p [%X{request}]"
management.endpoints.web.exposure.include: health,metrics,sluice

# The Actuator can change the pools here, so the service listens only to its own machine.
management.endpoint.sluice.access: unrestricted
server.address: 127.0.0.1

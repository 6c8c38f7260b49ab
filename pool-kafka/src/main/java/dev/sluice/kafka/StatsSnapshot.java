package dev.sluice.kafka;

record StatsSnapshot(
        long lag,
        long inFlight,
        long handled,
        long retries,
        long deadLettered,
        int halted,
        int partitions,
        int pausedPartitions)
        implements ConsumerStats {}

package dev.sluice.shop;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Logs each day's takings at midnight. */
@Component
class DailyReport {

    private static final Logger LOG = LoggerFactory.getLogger(DailyReport.class);

    private final Orders orders;
    private final Clock clock;

    DailyReport(Orders orders, Clock clock) {
        this.orders = orders;
        this.clock = clock;
    }

    @Scheduled(cron = "@midnight", zone = "UTC")
    void run() {
        Instant start = clock.instant().minus(Duration.ofDays(1));
        LOG.info("Took {} cents since {}", orders.centsSince(start).join(), start);
    }
}

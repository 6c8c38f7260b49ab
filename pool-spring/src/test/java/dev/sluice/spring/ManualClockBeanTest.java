package dev.sluice.spring;

import static dev.sluice.spring.Apps.threadName;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sluice.ManualClock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

/** {@code sluice.task-scheduler}, and jobs that follow a {@code ManualClock} bean. */
class ManualClockBeanTest {

    @EnableScheduling
    static class Jobs {
        final ManualClock clock = new ManualClock(Instant.EPOCH, Duration.ofMinutes(1));
        final List<String> runs = new CopyOnWriteArrayList<>();

        @Bean
        ManualClock clock() {
            return clock;
        }

        @Scheduled(cron = "0 0 */2 * * *")
        void cron() {
            note("cron");
        }

        @Scheduled(initialDelayString = "PT30M", fixedRateString = "PT3H")
        void rate() {
            note("rate");
        }

        @Scheduled(initialDelayString = "PT45M", fixedDelayString = "PT10H", scheduler = "other")
        void delay() {
            note("delay");
        }

        @Scheduled(initialDelayString = "PT1H")
        void once() {
            note("once");
        }

        private void note(String job) {
            runs.add(LocalTime.now(clock) + " " + job + " on " + threadName());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everyKindOfJobRunsOnItsPoolAtItsTime(boolean virtual) {
        try (var app = Apps.small(Jobs.class)
                .properties(
                        "spring.threads.virtual.enabled=" + virtual,
                        "sluice.task-scheduler=jobs",
                        "sluice.pools.jobs.scheduled=true",
                        "sluice.pools.jobs.threads=1",
                        "sluice.pools.other.scheduled=true")
                .run()) {
            Jobs jobs = app.getBean(Jobs.class);
            jobs.clock.advance(Duration.ofHours(4));

            assertEquals(
                    List.of(
                            "00:30 rate on jobs-1",
                            "00:45 delay on other-1",
                            "01:00 once on jobs-1",
                            "02:00 cron on jobs-1",
                            "03:30 rate on jobs-1",
                            "04:00 cron on jobs-1"),
                    jobs.runs);
        }
    }
}

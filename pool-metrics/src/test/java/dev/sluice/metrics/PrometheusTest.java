package dev.sluice.metrics;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.api.Pool;
import io.micrometer.core.instrument.binder.jvm.ExecutorServiceMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PrometheusTest extends MetricsFixture {

    private final PrometheusMeterRegistry prometheus =
            new PrometheusMeterRegistry(PrometheusConfig.DEFAULT).throwExceptionOnRegistrationFailure();

    @Test
    void anAwkwardNameStaysText() throws Exception {
        Pool pool = pool("100% \"a,b\"=c", 1, 1);
        new PoolMetrics(pool).bindTo(prometheus);
        runTasks(pool, 2);

        String label = "name=\"100% \\\"a,b\\\"=c\"";
        assertScraped("executor_completed_tasks_total{" + label + "} 2.0");
        lines().stream()
                .filter(line -> !line.startsWith("#"))
                .forEach(sample -> assertTrue(sample.contains(label), sample));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void sharesEachFamilyWithAJdkPool(boolean jdkFirst) {
        Runnable bindJdk =
                () -> ExecutorServiceMetrics.monitor(prometheus, ending(Executors.newFixedThreadPool(3)), "jdk");
        Runnable bindSluice = () -> new PoolMetrics(pool("sluice", 5, 1)).bindTo(prometheus);
        (jdkFirst ? List.of(bindJdk, bindSluice) : List.of(bindSluice, bindJdk)).forEach(Runnable::run);

        assertScraped("executor_pool_max_threads{name=\"jdk\"} 3.0");
        assertScraped("executor_pool_max_threads{name=\"sluice\"} 5.0");
        assertScraped("executor_seconds_count{name=\"jdk\"} 0");
        assertScraped("executor_seconds_count{name=\"sluice\"} 0");
        // Prometheus rejects a page that describes one family twice.
        List<String> described = lines().stream()
                .filter(line -> line.startsWith("# HELP "))
                .map(line -> line.split(" ", -1)[2])
                .toList();
        assertEquals(Set.copyOf(described).size(), described.size(), described::toString);
    }

    @Test
    void theScrapeFollowsARebindAndAClose() {
        new PoolMetrics(pool("x", 1, 0)).bindTo(prometheus);
        try (PoolMetrics next = new PoolMetrics(pool("x", 2, 0))) {
            next.bindTo(prometheus);
            assertScraped("executor_pool_max_threads{name=\"x\"} 2.0");
            assertScraped("executor_rejections_tasks_total{name=\"x\",reason=\"full\"} 0.0");
            assertScraped("executor_state{name=\"x\",state=\"running\"} 1.0");
            assertFalse(prometheus.scrape().contains("NaN"));
        }
        assertEquals("", prometheus.scrape());
    }

    private List<String> lines() {
        return prometheus.scrape().lines().toList();
    }

    private void assertScraped(String line) {
        assertTrue(lines().contains(line), () -> line + " is not in:\n" + prometheus.scrape());
    }
}

package dev.sluice.internal.adaptive;

import static dev.sluice.internal.adaptive.Simulation.assertWithin;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.math.Quantiles;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.internal.PoolConfigBuilder;
import dev.sluice.internal.adaptive.Simulation.Executor;
import dev.sluice.internal.adaptive.Simulation.Result;
import java.time.Duration;
import java.util.Collections;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code maxWait}, in simulated time. */
class WaitBoundTest {

    private static final double MAX_WAIT = 0.5;
    private static final PoolConfig FIXED =
            new PoolConfigBuilder().threads(10).maxWait(Duration.ofMillis(500)).build();
    private static final PoolConfig ADAPTIVE =
            new PoolConfigBuilder().adaptive().maxWait(Duration.ofMillis(500)).build();

    /** A thousand a second at most, so 500 clear within the time. */
    private static final Work WORK = Work.bottleneck(10, 0.01, Work.NARROW);

    private final Simulation simulation = new Simulation(1_000, WORK);

    private Result burst(Executor executor, int tasks) {
        executor.result = new Result();
        for (int i = 0; i < tasks; i++) {
            executor.submit();
        }
        return simulation.runOn(2);
    }

    @ParameterizedTest
    @CsvSource({"2, false", "5, false", "10, false", "2, true", "5, true", "10, true"})
    void lastingOverloadKeepsTheThroughputAndShortensTheWait(int times, boolean adaptive) {
        simulation.add(adaptive ? ADAPTIVE : FIXED).arrivals(times * WORK.best());
        simulation.run(3);
        Result result = simulation.run(20);
        assertWithin(0.95, 1.01, result.throughput() / WORK.best());
        assertWithin(0, MAX_WAIT / 4, Quantiles.percentiles().index(99).compute(result.waits));
    }

    @Test
    void burstThatClearsInTimeLosesNothing() {
        Executor executor = simulation.add(FIXED).arrivals(100);
        simulation.run(5);
        for (int i = 0; i < 20; i++) {
            assertEquals(0, burst(executor, 400).rejected);
        }
    }

    @Test
    void largerBurstLosesAboutWhatWouldWaitTooLong() {
        Executor executor = simulation.add(FIXED).arrivals(0.001);
        burst(executor, 200); // This shows the pace, which is kept while the executor is idle.
        Result result = burst(executor, 2_000);
        assertWithin(1_400, 1_550, result.rejected);
        assertWithin(0.9 * MAX_WAIT, 1.15 * MAX_WAIT, Collections.max(result.waits));
    }

    @Test
    void burstsAreAbsorbedAgainOnceTheOverloadIsOver() {
        Executor executor = simulation.add(FIXED).arrivals(5_000);
        simulation.run(5);
        executor.arrivals(500);
        simulation.run(1);
        assertEquals(0, burst(executor, 300).rejected);
    }

    @Test
    void halfLoadIsNeverRejectedFromAColdStartOrAcrossPauses() {
        simulation.add(ADAPTIVE).arrivals(500);
        for (int i = 0; i < 30; i++) {
            assertEquals(0, simulation.run(2).rejected);
            simulation.pause(0.3);
        }
    }

    @Test
    void executorWhoseTasksHaveStoppedSoonAcceptsNoMore() {
        simulation.add(FIXED).arrivals(500);
        simulation.run(5);
        simulation.neededAtOnce = Integer.MAX_VALUE;
        simulation.run(1);
        Result stopped = simulation.run(10);
        simulation.neededAtOnce = 0;
        assertWithin(4_700, 5_300, stopped.rejected);
        simulation.run(2);
        assertEquals(0, simulation.run(10).rejected);
    }

    @Test
    void slowPaceIsForgottenOnceTasksAreQuickAgain() {
        simulation.change(WORK.withSeconds(2));
        Executor executor = simulation.add(FIXED).arrivals(10);
        simulation.run(10);
        simulation.change(WORK.withSeconds(0.001));
        simulation.run(2);
        assertEquals(0, burst(executor, 2_000).rejected);
    }
}

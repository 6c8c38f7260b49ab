package dev.sluice.internal.adaptive;

import static dev.sluice.internal.adaptive.Simulation.ADAPTIVE;
import static dev.sluice.internal.adaptive.Simulation.assertWithin;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.math.Quantiles;
import com.google.common.math.Stats;
import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.internal.PoolConfigBuilder;
import dev.sluice.internal.adaptive.Simulation.Executor;
import dev.sluice.internal.adaptive.Simulation.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The adaptive limit, in simulated time. The controller was tuned on seeds below 1,000, so these start there. */
class LimitControllerTest {

    private static final long SEED = 1_000;

    static Stream<Work> bottlenecks() {
        return Stream.of(
                Work.bottleneck(30, 0.012, Work.NARROW),
                Work.hotRows(16, 0.006, Work.EXPONENTIAL),
                Work.thrashing(50, 0.015, Work.NARROW));
    }

    /** Starts one executor with an endless backlog, and gives it time to find its limit. */
    private static Simulation settled(Work work) {
        Simulation simulation = new Simulation(SEED, work);
        simulation.add(ADAPTIVE);
        simulation.run(10);
        return simulation;
    }

    @Test
    void followsWorkThatChangesWithinThreeSeconds() {
        List<Double> shares = new ArrayList<>();
        List<Double> threads = new ArrayList<>();
        for (long seed = SEED; seed < SEED + 15; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            Simulation simulation = new Simulation(seed, Work.any(random));
            simulation.noise = 0.05;
            simulation.add(ADAPTIVE);
            for (int phase = 0; phase < 8; phase++) {
                Work work = Work.any(random);
                simulation.change(work);
                simulation.run(3);
                Result result = simulation.run(5);
                shares.add(result.throughput() / work.best());
                threads.add(result.meanLimit() / work.needed());
            }
        }
        // Not every phase: tasks with a very long tail take longer to measure than three seconds allow.
        assertWithin(0.95, 1, Quantiles.median().compute(shares));
        assertWithin(0.88, 1, Quantiles.quartiles().index(1).compute(shares));
        assertWithin(0.5, 2, Quantiles.percentiles().index(85).compute(threads));
    }

    @Test
    void collapseCutsTheLimitWithinHalfASecond() {
        Simulation simulation = settled(Work.remote(0.02, Work.NARROW));
        simulation.change(Work.hotRows(3, 0.001, Work.EXPONENTIAL));
        assertEquals(Simulation.START, simulation.run(0.5).lowestLimit);
    }

    @Test
    void bottleneckThatCreepsInBringsAHighLimitDown() {
        Simulation simulation = settled(Work.remote(0.02, Work.NARROW));
        for (int places = 1_000; places > 200; places -= 50) {
            simulation.change(Work.bottleneck(places, 0.02, Work.NARROW));
            simulation.run(0.15);
        }
        simulation.run(3);
        assertWithin(220, 500, simulation.run(2).meanLimit());
    }

    @Test
    void fastFailuresAreNotThroughput() {
        Simulation simulation = new Simulation(SEED, Work.remote(0.02, Work.NARROW));
        simulation.failsAbove = 40;
        simulation.failureTime = 0.001;
        simulation.add(ADAPTIVE);
        simulation.run(5);
        Result result = simulation.run(30);
        assertWithin(36, 80, result.meanLimit());
        assertWithin(1_800, 2_050, result.throughput());
    }

    @Test
    void fallsWhenEveryTaskTimesOutAndRisesAgainAfterwards() {
        Simulation simulation = settled(Work.remote(0.02, Work.NARROW));
        simulation.failsAbove = 0;
        simulation.failureTime = 0.2;
        simulation.run(10);
        assertWithin(1, 2 * Simulation.START, simulation.run(60).highestLimit);

        simulation.failsAbove = Integer.MAX_VALUE;
        simulation.run(5);
        assertWithin(900, 1_000, simulation.run(5).meanLimit());
    }

    @Test
    void dependencyThatHasStoppedGetsFewMoreCalls() {
        Work work = Work.bottleneck(20, 0.01, Work.NARROW);
        Simulation simulation = settled(work);
        simulation.neededAtOnce = Integer.MAX_VALUE;
        simulation.parked = false;
        assertWithin(20, 55, simulation.run(600).highestLimit);

        simulation.neededAtOnce = 0;
        simulation.run(5);
        Result after = simulation.run(10);
        assertWithin(0.9, 1.05, after.throughput() / work.best());
        assertWithin(18, 40, after.meanLimit());
    }

    @Test
    void tasksThatWaitForEachOtherGetFourMoreThreadsASecond() {
        Simulation simulation = new Simulation(SEED, Work.bottleneck(2, 0.001, Work.NARROW));
        Executor executor = simulation.add(ADAPTIVE);
        simulation.neededAtOnce = Simulation.START + 60;
        assertEquals(0, simulation.run(10).succeeded);
        assertWithin(35, 41, executor.limit() - Simulation.START);
        assertTrue(simulation.run(10).succeeded > 0);
    }

    @Test
    void stallsAreCuredAsFastWhenEachNewThreadFinishesAQuickTaskFirst() {
        StallDetector stalls = new StallDetector();
        int steps = 0;
        boolean stepped = false;
        for (int sample = 0; sample < 1_000; sample++) {
            int finished = stepped ? 1 : 0;
            stepped = stalls.needsAnotherTask(
                    new Sample(0, Regulator.SAMPLE_NANOS, 4, finished, finished, true, false), 4, 0, () -> true);
            steps += stepped ? 1 : 0;
        }
        assertWithin(18, 20, steps);
    }

    @Test
    void stallRaisesTheLimitNoFurtherThanTheMaximum() {
        Simulation simulation = new Simulation(SEED, Work.remote(0.01, Work.EXACT));
        simulation.add(new PoolConfigBuilder().adaptive().maxThreads(200).build());
        simulation.neededAtOnce = Integer.MAX_VALUE;
        assertEquals(200, simulation.run(120).highestLimit);
    }

    @Test
    void executorThatKeepsUpDoesNotGrowPastItsHeadroomAndHardlyWaits() {
        Simulation simulation = new Simulation(SEED, Work.remote(0.05, Work.EXPONENTIAL));
        simulation.add(ADAPTIVE).arrivals(2_000); // So 100 run at once.
        simulation.run(45); // The backlog of the start takes the limit far up.
        Result result = simulation.run(120);
        assertWithin(100, 330, result.highestLimit);
        assertWithin(0, 0.05 / 100, Stats.meanOf(result.waits));
    }

    @Test
    void idleExecutorKeepsItsLimit() {
        Simulation simulation = new Simulation(SEED, Work.remote(0.01, Work.EXACT));
        simulation.add(ADAPTIVE).arrivals(0.01);
        Result result = simulation.run(3_600);
        assertEquals(List.of(Simulation.START, Simulation.START), List.of(result.lowestLimit, result.highestLimit));
    }

    @ParameterizedTest
    @MethodSource("bottlenecks")
    void pausesOfTheCollectorDoNotThrowIt(Work work) {
        Simulation simulation = settled(work);
        SplittableRandom random = new SplittableRandom(SEED);
        for (int pause = 0; pause < 40; pause++) {
            simulation.pause(random.nextDouble(0.06, 3));
            Result result = simulation.run(random.nextDouble(1, 2));
            assertWithin(work.needed() / 2.5, work.needed() * 3.5, result.lowestLimit);
            assertWithin(work.needed() / 2.5, work.needed() * 3.5, result.highestLimit);
        }
    }

    @Test
    void doesNotDriftOverADay() {
        Work night = Work.hotRows(8, 0.1, Work.NARROW);
        Simulation simulation = settled(night);
        for (int hour = 0; hour < 24; hour++) {
            double share = 0;
            double limit = 0;
            for (int minute = 0; minute < 60; minute++) {
                // The tasks become three times slower by noon, too gradually for it to look like a change.
                Work now = night.withSeconds(0.1 * (2 - Math.cos((hour + minute / 60.0) * Math.PI / 12)));
                simulation.change(now);
                Result result = simulation.run(60);
                share += result.throughput() / now.throughput(8) / 60;
                limit += result.meanLimit() / 60;
            }
            assertWithin(0.88, 1, share);
            assertWithin(6, 16, limit);
        }
    }

    @ParameterizedTest
    @MethodSource("bottlenecks")
    void fourExecutorsOnOneDependencyNeitherClimbNorStarve(Work work) {
        Simulation simulation = new Simulation(SEED, work);
        List<Executor> executors = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            executors.add(simulation.add(ADAPTIVE));
            simulation.run(7);
        }
        simulation.run(300); // One that joins searches alone, and the excess goes only as they probe together.
        for (int period = 0; period < 5; period++) {
            simulation.run(120);
            double total = executors.stream()
                    .mapToDouble(one -> one.result.throughput())
                    .sum();
            double limits = executors.stream()
                    .mapToDouble(one -> one.result.meanLimit())
                    .sum();
            assertWithin(0.85, 1.01, total / work.best());
            assertWithin(0.8, 3, limits / work.needed());
            executors.forEach(one -> assertWithin(0.05, 0.6, one.result.throughput() / total));
        }
    }

    /** The number that docs/adaptive.md gives. */
    @ParameterizedTest
    @ValueSource(doubles = {1, 5, 30})
    void tasksThatTakeSecondsConvergeInAHundredTaskTimes(double seconds) {
        for (Work work : List.of(
                Work.remote(seconds, Work.NARROW),
                Work.bottleneck(3, seconds, Work.NARROW),
                Work.bottleneck(70, seconds, Work.EXPONENTIAL),
                Work.hotRows(25, seconds, Work.NARROW))) {
            Simulation simulation = new Simulation(SEED, work);
            simulation.parked = false;
            simulation.add(ADAPTIVE);
            simulation.run(100 * seconds);
            assertWithin(0.85, 1.05, simulation.run(200 * seconds).throughput() / work.best());
        }
    }

    @Test
    void observerSuggestsALimitAndEnforcesNone() {
        Simulation simulation = new Simulation(SEED, Work.hotRows(10, 0.01, Work.NARROW));
        Executor executor = simulation
                .add(new PoolConfigBuilder()
                        .threads(200)
                        .adaptive(AdaptiveMode.OBSERVE)
                        .build())
                .arrivals(400);
        simulation.run(10);
        executor.arrivals(Double.POSITIVE_INFINITY);
        assertEquals(200, simulation.run(10).lowestLimit);
        assertWithin(4, 20, executor.regulator.suggestedLimit(executor.config));
    }
}

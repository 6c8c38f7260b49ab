package dev.sluice.diagnostics;

import static dev.sluice.support.Fixture.MINUTE;
import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.PATIENCE;
import static dev.sluice.support.Fixture.eventually;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Internals;
import dev.sluice.Sluice;
import dev.sluice.api.Labelled;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolListener;
import dev.sluice.api.StopReport;
import dev.sluice.api.Trouble;
import dev.sluice.support.CapturedLog;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Labels, log handlers and listeners that block, throw or call the pool, and a heap that is full. */
class FaultyDiagnosticsTest {

    private record Asking(Supplier<String> asked) implements Runnable, Labelled {
        @Override
        public void run() {}

        @Override
        public String label() {
            return asked.get();
        }
    }

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final ClockProbe clock = fixture.clock();
    private final AtomicInteger reports = new AtomicInteger();

    private Pool paused() {
        Pool pool = fixture.build(Sluice.builder("p").threads(1));
        pool.pause();
        return pool;
    }

    @Test
    void labelThatThrowsAnErrorIsNamedByItsClass() {
        Pool pool = paused();
        pool.execute(new Asking(() -> {
            throw new AssertionError();
        }));

        assertEquals(
                Map.of(Asking.class.getName() + " (its label() threw java.lang.AssertionError)", 1),
                pool.dump().queued());
    }

    @Test
    void labelMayTakeADump() {
        Pool pool = paused();
        pool.execute(new Asking(() -> "one of " + pool.dump().stats().queued()));

        assertEquals(Map.of("one of 1", 1), pool.dump().queued());
    }

    @Test
    void labelThatBlocksIsAskedOnceUntilItAnswersAndSparesTheOthers() {
        Pool pool = paused();
        Gate gate = fixture.gate();
        AtomicInteger asked = new AtomicInteger();
        class Blocking implements Runnable, Labelled {
            @Override
            public void run() {}

            @Override
            public String label() {
                asked.incrementAndGet();
                gate.run();
                return "slow";
            }
        }
        pool.execute(new Blocking());
        pool.execute(new Asking(() -> "quick"));
        pool.execute(new Blocking());
        Map<String, Integer> expected =
                Map.of(Blocking.class.getName() + " (its label() did not answer)", 2, "quick", 1);

        assertEquals(expected, pool.dump().queued());
        assertEquals(expected, pool.dump().queued());
        assertEquals(1, asked.get());
        gate.open();
        eventually().until(() -> pool.dump().queued().equals(Map.of("slow", 2, "quick", 1)));
    }

    @Test
    void stopInterruptsATaskThatHoldsTheLockOfItsLabel() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1));
        Gate gate = fixture.gate();
        class Locked implements Runnable, Labelled {
            @Override
            public synchronized void run() {
                gate.run();
            }

            @Override
            public synchronized String label() {
                return "export";
            }
        }
        pool.execute(new Locked());
        gate.awaitArrivals(1);

        StopReport report = pool.stop(Duration.ZERO, PATIENCE);

        assertEquals(1, gate.interrupts());
        assertEquals(1, report.interrupted().size());
        assertEquals(List.of(), report.stuck());
    }

    /** A pool whose one thread is busy, with {@code queued} behind that. */
    private Pool saturated(Runnable queued, Consumer<Pool> onTrouble) throws InterruptedException {
        Pool pool = fixture.build(Internals.builder("p", clock, 4).threads(1).watchSaturationLongerThan(MINUTE));
        pool.addListener(new PoolListener() {
            @Override
            public void troubleFound(Trouble trouble) {
                reports.incrementAndGet();
                onTrouble.accept(pool);
            }
        });
        fixture.occupy(pool, 1);
        pool.execute(queued);
        return pool;
    }

    private void passTimeUntil(Supplier<Boolean> condition) {
        eventually().until(() -> {
            clock.advance(MINUTE);
            return condition.get();
        });
    }

    @Test
    void listenerThatBlocksHoldsUpNeitherTheWatchdogNorTheEndOfThePool() throws Exception {
        Gate gate = fixture.gate();
        Pool pool = saturated(NOTHING, unused -> gate.run());

        passTimeUntil(() -> reports.get() >= 2);

        pool.shutdownNow();
        eventually().until(pool::isTerminated);
    }

    @Test
    void listenerThatNeverReturnsKeepsOnlyAFewThreadsWhileTheLogGoesOn() throws Exception {
        Gate gate = fixture.gate();
        AtomicInteger logged = new AtomicInteger();
        CapturedLog log = fixture.captureDumps(logged::incrementAndGet);
        saturated(NOTHING, unused -> gate.run());
        passTimeUntil(() -> logged.get() >= 30 && reports.get() >= 8);
        assertFalse(log.messages().isEmpty());

        assertEquals(8, reports.get());
    }

    @Test
    void listenerMayStopThePool() throws Exception {
        AtomicInteger stopped = new AtomicInteger();
        Pool pool = saturated(NOTHING, own -> {
            own.shutdownNow();
            own.close();
            stopped.incrementAndGet();
        });

        passTimeUntil(() -> stopped.get() > 0);

        assertTrue(pool.isTerminated());
    }

    @Test
    void listenerHearsThoughALabelAndTheLogThrowErrors() throws Exception {
        Runnable broken = () -> {
            throw new AssertionError();
        };
        CapturedLog log = fixture.captureDumps(broken);
        CapturedLog quiet = fixture.captureLog();
        saturated(
                new Asking(() -> {
                    throw new AssertionError();
                }),
                unused -> broken.run());
        passTimeUntil(() -> reports.get() >= 2);
        assertTrue(log.next().contains("its label() threw"));
        assertTrue(quiet.messages().contains("Pool \"p\": could not log a dump"));
    }

    /** The clock is read at each step of a scan, and in scheduling the next, so it stands for an allocation there. */
    @Test
    void watchdogGoesOnAfterTheHeapWasFull() throws Exception {
        AtomicInteger readsUntilFull = new AtomicInteger();
        clock.beforeRead(() -> {
            boolean inWatchdog = StackWalker.getInstance()
                    .walk(frames ->
                            frames.anyMatch(frame -> frame.getClassName().endsWith(".Watchdog")));
            if (inWatchdog && readsUntilFull.decrementAndGet() == 0) {
                throw new OutOfMemoryError("injected");
            }
        });
        saturated(NOTHING, unused -> {});

        for (int round = 0; round < 40; round++) {
            readsUntilFull.set(1 + round % 8);
            passTimeUntil(() -> readsUntilFull.get() <= 0);
            int before = reports.get();
            passTimeUntil(() -> reports.get() > before + 1);
        }
    }
}

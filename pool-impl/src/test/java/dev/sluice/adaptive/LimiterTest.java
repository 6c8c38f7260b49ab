package dev.sluice.adaptive;

import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.failureOf;
import static dev.sluice.support.Fixture.inBackground;
import static dev.sluice.support.Fixture.resultOf;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.Limiter;
import dev.sluice.api.Limiter.Permit;
import dev.sluice.api.LimiterSettings;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolStats;
import dev.sluice.api.RejectReason;
import dev.sluice.api.internal.LimiterSettingsImpl;
import dev.sluice.internal.limiter.LimiterImpl;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Waiting;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class LimiterTest {

    private final ClockProbe clock = new ClockProbe();

    private Limiter limiter(Consumer<LimiterSettings> edit) {
        LimiterSettingsImpl settings = new LimiterSettingsImpl();
        edit.accept(settings);
        return new LimiterImpl("partner", settings.build(), clock);
    }

    private static List<Permit> takeAll(Limiter limiter) throws InterruptedException {
        List<Permit> permits = new ArrayList<>();
        while (permits.size() < limiter.stats().limit()) {
            permits.add(limiter.acquire());
        }
        return permits;
    }

    @Test
    void callRunsOnItsCallerAndCountsHowItEnded() throws Exception {
        Limiter limiter = Sluice.limiter("partner", settings -> settings.adaptive());
        assertSame(Thread.currentThread(), limiter.call(Thread::currentThread));
        IOException failure = new IOException();
        assertSame(
                failure,
                assertThrows(
                        IOException.class,
                        () -> limiter.call(() -> {
                            throw failure;
                        })));
        PoolStats stats = limiter.stats();
        assertEquals(List.of(1L, 1L, 2L), List.of(stats.completed(), stats.failed(), stats.submitted()));
    }

    @Test
    void callersBeyondTheLimitStartInTheOrderThatTheyCame() throws Exception {
        Limiter limiter = limiter(settings -> settings.threads(1));
        Permit held = limiter.acquire();
        List<Integer> order = new CopyOnWriteArrayList<>();
        List<Waiting> callers = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            int number = i;
            callers.add(Waiting.in(() -> limiter.call(() -> order.add(number))));
        }
        assertEquals(5, limiter.stats().queued());
        held.release();
        for (Waiting caller : callers) {
            resultOf(caller.result());
        }
        assertEquals(List.of(0, 1, 2, 3, 4), order);
    }

    @Test
    void onlyTheFirstReleaseCounts() throws InterruptedException {
        Limiter limiter = limiter(settings -> settings.threads(1));
        Permit permit = limiter.acquire();
        assertFalse(limiter.tryAcquire().isPresent());
        permit.release(new IOException());
        permit.release();
        assertTrue(limiter.tryAcquire().isPresent());
        assertFalse(limiter.tryAcquire().isPresent());
        assertEquals(
                List.of(0L, 1L, 2L),
                List.of(
                        limiter.stats().completed(),
                        limiter.stats().failed(),
                        limiter.stats().rejected()));
    }

    @Test
    void capacityCountsRunningAndWaitingCalls() throws Exception {
        Limiter limiter = limiter(settings -> settings.threads(1).capacity(2));
        Permit held = limiter.acquire();
        Waiting second = Waiting.in(limiter::acquire);
        assertMentions(
                assertThrows(RejectedExecutionException.class, limiter::acquire),
                "Limiter \"partner\"",
                "capacity 2",
                "1 of 1 running, 1 waiting");
        held.release();
        resultOf(second.result());
    }

    @Test
    void interruptedWaiterGivesUpItsPlace() throws Exception {
        Limiter limiter = limiter(settings -> settings.threads(1));
        Permit held = limiter.acquire();
        Waiting first = Waiting.in(limiter::acquire);
        Waiting second = Waiting.in(limiter::acquire);
        first.thread().interrupt();
        assertInstanceOf(InterruptedException.class, first.thrown());
        held.release();
        resultOf(second.result());
        assertEquals(
                List.of(1L, 1),
                List.of(limiter.stats().cancelled(), limiter.stats().active()));
    }

    @Test
    void waiterIsRejectedOnceMaxWaitHasPassedAndLaterCallersAtOnce() throws InterruptedException {
        Limiter limiter = limiter(settings -> settings.threads(1).maxWait(Duration.ofMillis(100)));
        limiter.acquire();
        Waiting waiter = Waiting.in(limiter::acquire);
        clock.advance(Duration.ofMillis(99));
        assertEquals(1, limiter.stats().queued());
        clock.advance(Duration.ofMillis(1));
        assertMentions(waiter.thrown(), "no permit came within maxWait PT0.1S");

        for (int sample = 0; sample < 20; sample++) {
            clock.advance(Duration.ofMillis(20));
            limiter.tryAcquire();
        }
        // The clock stands still, so this does not wait.
        assertInstanceOf(RejectedExecutionException.class, failureOf(inBackground(limiter::acquire)));
        assertEquals(2, limiter.stats().rejections(RejectReason.OVERLOADED));
    }

    /** Each waiter that gives up or starts must leave another to take the samples. */
    @Test
    void limitRisesForWaitersThoughNothingComesOrGoes() throws Exception {
        Limiter limiter = limiter(LimiterSettings::adaptive);
        takeAll(limiter);
        Waiting leaves = Waiting.in(limiter::acquire);
        List<Waiting> stay = List.of(Waiting.in(limiter::acquire), Waiting.in(limiter::acquire));
        leaves.thread().interrupt();
        assertInstanceOf(InterruptedException.class, leaves.thrown());
        eventually().until(() -> clock.parkedWithTimeout() == 1);

        eventually().until(() -> {
            clock.advance(Duration.ofMillis(40));
            return stay.stream().allMatch(waiter -> waiter.result().isDone());
        });
        assertTrue(limiter.toString().contains("because no task was finishing"), limiter::toString);
    }

    @Test
    void changeOfSettingsReachesTheWaiters() throws Exception {
        Limiter limiter = limiter(LimiterSettings::adaptive);
        takeAll(limiter);
        Waiting waiter = Waiting.in(limiter::acquire);
        assertThrows(
                IllegalArgumentException.class,
                () -> limiter.reconfigure(
                        settings -> settings.adaptive(AdaptiveMode.OFF).threads(0)));
        assertEquals(1, limiter.stats().queued());
        limiter.reconfigure(settings -> settings.adaptive(AdaptiveMode.OFF));
        resultOf(waiter.result());
        assertEquals(1_000, limiter.stats().limit());
    }

    @Test
    void listenersHearTheWaitAndTheRunTime() throws Exception {
        Limiter limiter = limiter(settings -> settings.threads(1));
        List<String> heard = new CopyOnWriteArrayList<>();
        Permit held = limiter.acquire();
        limiter.addListener(new PoolListener() {
            @Override
            public boolean timesTasks() {
                return true;
            }

            @Override
            public void taskStarted(Object task, long waitedNanos) {
                heard.add("waited " + waitedNanos);
            }

            @Override
            public void taskFinished(Object task, long ranNanos) {
                heard.add("ran " + ranNanos);
            }
        });
        Waiting caller = Waiting.in(() -> limiter.call(() -> {
            clock.advance(Duration.ofNanos(70));
            return 1;
        }));
        clock.advance(Duration.ofNanos(30));
        assertEquals(Duration.ofNanos(30), limiter.stats().oldestWait());
        held.release();
        resultOf(caller.result());
        assertEquals(List.of("waited 30", "ran 70"), heard);
        assertEquals(Duration.ofNanos(70), limiter.stats().busyTime());
    }

    @Test
    void racingCallersNeverExceedTheLimitOrLoseAPermit() throws Exception {
        Limiter limiter =
                Sluice.limiter("partner", settings -> settings.threads(2).adaptive());
        AtomicInteger inside = new AtomicInteger();
        List<Future<Integer>> callers = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            callers.add(inBackground(() -> {
                int most = 0;
                for (int call = 0; call < 5_000; call++) {
                    most = Math.max(most, limiter.call(() -> {
                        inside.incrementAndGet();
                        return inside.getAndDecrement();
                    }));
                }
                return most;
            }));
        }
        for (Future<Integer> caller : callers) {
            assertTrue(caller.get() <= 2);
        }
        assertEquals(
                List.of(30_000L, 0),
                List.of(limiter.stats().completed(), limiter.stats().active()));
    }
}

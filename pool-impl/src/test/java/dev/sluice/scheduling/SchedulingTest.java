package dev.sluice.scheduling;

import static dev.sluice.api.AfterFailure.CONTINUE;
import static dev.sluice.api.AfterFailure.HALT;
import static dev.sluice.support.Fixture.HOUR;
import static dev.sluice.support.Fixture.MINUTE;
import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.awaitCollected;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.failureOf;
import static dev.sluice.support.Fixture.resultOf;
import static java.time.Duration.ZERO;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.ListenableFuture;
import dev.sluice.api.Lane;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolStats;
import dev.sluice.api.ScheduledPool;
import dev.sluice.support.CapturedLog;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.RecordingThreads;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** When timers run, and how they are counted. */
@SuppressWarnings("FutureReturnValueIgnored")
class SchedulingTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final ClockProbe clock = fixture.clock();
    private final RecordingThreads threads = fixture.threads();
    private final CapturedLog log = fixture.captureLog();
    private final AtomicInteger runs = new AtomicInteger();
    private final RuntimeException failure = new IllegalStateException("broken");
    private final Runnable counting = runs::incrementAndGet;
    private final Runnable failing = () -> {
        runs.incrementAndGet();
        throw failure;
    };

    /** Waits until a periodic task has run this often, and is scheduled again. */
    private void awaitRuns(ScheduledPool pool, int expected, ScheduledFuture<?> task) {
        eventually()
                .until(() -> runs.get() >= expected
                        && task.getDelay(NANOSECONDS) > 0
                        && pool.stats().scheduled() == 1);
        assertEquals(expected, runs.get());
    }

    @Test
    void timerIsExactToTheNanosecond() throws Exception {
        ScheduledPool pool = fixture.scheduled();
        ScheduledFuture<?> later = pool.schedule(NOTHING, HOUR.plusNanos(1));
        Future<?> sooner = pool.schedule(NOTHING, HOUR);
        clock.advance(HOUR);
        resultOf(sooner);
        awaitIdle(pool);

        assertFalse(later.isDone());
        assertEquals(1, later.getDelay(NANOSECONDS));
        clock.advance(Duration.ofNanos(1));
        resultOf(later);
    }

    @Test
    void timersWithOneTimeRunInTheOrderScheduled() throws Exception {
        ScheduledPool pool = fixture.scheduled();
        List<Future<Integer>> positions = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            positions.add(pool.schedule(runs::getAndIncrement, HOUR));
        }
        clock.advance(HOUR);

        for (int i = 0; i < positions.size(); i++) {
            assertEquals(i, resultOf(positions.get(i)));
        }
    }

    @Test
    void fixedRateMakesUpForMissedRuns() {
        ScheduledPool pool = fixture.scheduled();
        ScheduledFuture<?> task = pool.scheduleAtFixedRate(counting, MINUTE, MINUTE);
        clock.advance(Duration.ofSeconds(330));

        awaitRuns(pool, 5, task);
        assertEquals(Duration.ofSeconds(30).toNanos(), task.getDelay(NANOSECONDS));
    }

    @Test
    void fixedDelayCountsFromTheEndOfARun() {
        ScheduledPool pool = fixture.scheduled();
        Runnable slow = () -> {
            clock.advance(HOUR);
            counting.run();
        };
        ScheduledFuture<?> task = pool.scheduleWithFixedDelay(slow, ZERO, MINUTE);

        awaitRuns(pool, 1, task);
        assertEquals(MINUTE.toNanos(), task.getDelay(NANOSECONDS));
    }

    @Test
    void periodicRunsNeverOverlap() throws Exception {
        ScheduledPool pool = fixture.scheduled(builder -> builder.threads(4));
        Gate gate = fixture.gate();
        Runnable slow = () -> {
            counting.run();
            gate.run();
        };
        ScheduledFuture<?> task = pool.scheduleAtFixedRate(slow, ZERO, MINUTE);
        gate.awaitArrivals(1);
        Future<?> witness = pool.schedule(NOTHING, MINUTE.multipliedBy(3));
        clock.advance(MINUTE.multipliedBy(3));
        resultOf(witness);

        assertEquals(1, runs.get());
        gate.open();
        awaitRuns(pool, 4, task);
    }

    @Test
    void periodicFailureIsLoggedCountedAndHalts() {
        ScheduledPool pool = fixture.scheduled();
        List<Object> heard = new CopyOnWriteArrayList<>();
        pool.addListener(new PoolListener() {
            @Override
            public void taskFailed(Object task, Throwable thrown) {
                heard.addAll(List.of(task, thrown));
            }
        });

        assertSame(failure, failureOf(pool.scheduleAtFixedRate(failing, ZERO, MINUTE, HALT)));
        assertEquals(List.of(failing, failure), heard);
        assertEquals(
                List.of("Pool \"p\": the periodic " + failing.getClass().getName() + " failed, and will not run again"),
                log.messages());
        assertEquals(1, pool.stats().failed());
        assertEquals(0, pool.stats().scheduled() + pool.stats().queued());
    }

    @Test
    void haltedTaskHasReleasedItsPermitWhenItsFutureFails() throws Exception {
        ScheduledPool pool = fixture.scheduled(builder -> builder.maxTimers(1));
        ListenableFuture<?> task = pool.scheduleAtFixedRate(failing, MINUTE, MINUTE);
        CompletableFuture<Void> failed = new CompletableFuture<>();
        Future<?> again = failed.thenRun(() -> pool.schedule(NOTHING, HOUR));
        task.addListener(() -> failed.complete(null), Runnable::run);
        clock.advance(MINUTE);

        resultOf(again);
        assertEquals(1, pool.stats().scheduled());
    }

    @Test
    void periodicTaskGoesOnAfterFailuresIfToldTo() {
        ScheduledPool pool = fixture.scheduled();
        ScheduledFuture<?> task = pool.scheduleWithFixedDelay(failing, ZERO, MINUTE, CONTINUE);
        awaitRuns(pool, 1, task);
        clock.advance(MINUTE);
        awaitRuns(pool, 2, task);

        assertFalse(task.isDone());
        assertEquals(2, pool.stats().failed());
        assertEquals(2, log.messages().size());
        assertTrue(log.messages().get(0).endsWith("failed, and goes on"));
    }

    @Test
    void cancelledTimerIsFreedAtOnce() {
        ScheduledPool pool = fixture.scheduled();
        pool.schedule(NOTHING, HOUR);
        WeakReference<Future<?>> future = new WeakReference<>(null);
        for (int i = 0; i < 100; i++) {
            future = cancelled(pool.schedule(NOTHING, HOUR));
        }

        assertEquals(1, pool.stats().scheduled());
        assertEquals(100, pool.stats().cancelled());
        awaitCollected(future);
    }

    private static WeakReference<Future<?>> cancelled(Future<?> future) {
        assertTrue(future.cancel(false));
        return new WeakReference<>(future);
    }

    @Test
    void cancelledFutureDoesNotKeepItsTask() {
        ScheduledPool pool = fixture.scheduled();
        List<Future<?>> kept = new ArrayList<>();
        awaitCollected(cancelledTask(task -> pool.schedule(task, HOUR), kept));
        awaitCollected(cancelledTask(task -> pool.scheduleAtFixedRate(task, HOUR, HOUR), kept));

        assertTrue(kept.stream().allMatch(Future::isCancelled));
    }

    private static WeakReference<Runnable> cancelledTask(Function<Runnable, Future<?>> schedule, List<Future<?>> kept) {
        Runnable task = new Gate();
        Future<?> future = schedule.apply(task);
        future.cancel(false);
        kept.add(future);
        return new WeakReference<>(task);
    }

    @Test
    void dueTaskWaitsForAThreadWhenThePoolIsFull() throws Exception {
        ScheduledPool pool = fixture.scheduled(builder -> builder.queueCapacity(1));
        Future<Integer> timer = pool.schedule(() -> 1, MINUTE);
        Gate gate = fixture.occupy(pool, 1);
        pool.execute(NOTHING);
        assertFalse(pool.tryExecute(NOTHING));
        clock.advance(MINUTE);
        eventually().until(() -> pool.stats().queuedInLanes() == 1);

        assertFalse(timer.isDone());
        gate.open();
        assertEquals(1, resultOf(timer));
        assertEquals(1, pool.stats().rejected());
    }

    @Test
    void dueTasksTakeNoPlaceInTheQueue() throws Exception {
        ScheduledPool pool = fixture.scheduled(builder -> builder.queueCapacity(2));
        fixture.occupy(pool, 1);
        for (int i = 0; i < 5; i++) {
            pool.schedule(NOTHING, ZERO);
        }

        assertTrue(pool.tryExecute(NOTHING));
        assertTrue(pool.tryExecute(NOTHING));
        assertFalse(pool.tryExecute(NOTHING));
        assertEquals(7, pool.stats().queued());
    }

    @Test
    void dueTaskWaitsWhileThePoolIsPaused() throws Exception {
        ScheduledPool pool = fixture.scheduled();
        pool.pause();
        Future<Boolean> ranPaused = pool.schedule(pool::isPaused, MINUTE);
        clock.advance(MINUTE);
        eventually().until(() -> pool.stats().queued() == 1);

        assertFalse(pool.awaitIdle(ZERO));
        pool.resume();
        assertFalse(resultOf(ranPaused));
    }

    @Test
    void poolGrowsForDueTasksAndShrinksAgain() throws Exception {
        ScheduledPool pool = fixture.scheduled(
                builder -> builder.coreThreads(0).maxThreads(3).keepAlive(MINUTE));
        Gate gate = fixture.gate();
        for (int i = 0; i < 5; i++) {
            pool.schedule(gate, MINUTE);
        }
        assertEquals(0, pool.stats().threads());
        clock.advance(MINUTE);
        gate.awaitArrivals(3);
        gate.open();
        awaitIdle(pool);

        assertEquals(3, pool.stats().largestThreads());
        eventually().until(() -> {
            clock.advance(MINUTE);
            return threads.alive().isEmpty();
        });
        assertEquals(5, pool.stats().completed());
    }

    @Test
    void hugeAndNegativeTimesSaturate() throws Exception {
        ScheduledPool pool = fixture.scheduled();
        Duration forever = ChronoUnit.FOREVER.getDuration();
        clock.advance(HOUR);
        ScheduledFuture<?> once = pool.scheduleAtFixedRate(counting, forever.negated(), forever, HALT);
        awaitRuns(pool, 1, once);
        ScheduledFuture<?> never = pool.schedule(counting, forever);
        pool.scheduleWithFixedDelay(counting, Long.MAX_VALUE, Long.MAX_VALUE, DAYS);
        Future<?> witness = pool.schedule(NOTHING, Duration.ofDays(36_500));
        clock.advance(Duration.ofDays(36_500));
        resultOf(witness);

        assertEquals(1, runs.get());
        assertEquals(3, pool.stats().scheduled());
        assertTrue(never.getDelay(DAYS) > 36_500 && once.getDelay(DAYS) > 36_500);
    }

    @Test
    void decoratorIsAskedOnceAndWrapsEveryRun() {
        AtomicInteger asked = new AtomicInteger();
        AtomicInteger wrapped = new AtomicInteger();
        ScheduledPool pool = fixture.scheduled(builder -> builder.decorator(task -> {
            asked.incrementAndGet();
            return () -> {
                wrapped.incrementAndGet();
                task.run();
            };
        }));
        Runnable failsOnce = () -> {
            if (runs.incrementAndGet() == 2) {
                throw failure;
            }
        };
        ScheduledFuture<?> task = pool.scheduleAtFixedRate(failsOnce, MINUTE, MINUTE, CONTINUE);
        clock.advance(MINUTE.multipliedBy(3));
        awaitRuns(pool, 3, task);

        assertEquals(List.of(1, 3), List.of(asked.get(), wrapped.get()));
        assertEquals(
                List.of(2L, 1L), List.of(pool.stats().completed(), pool.stats().failed()));
    }

    @Test
    void decoratorThatThrowsFailsTheTimerAtOnce() {
        ScheduledPool pool = fixture.scheduled(builder -> builder.decorator(task -> {
            throw failure;
        }));

        assertSame(failure, failureOf(pool.scheduleAtFixedRate(NOTHING, HOUR, HOUR, CONTINUE)));
        assertEquals(1, pool.stats().failed());
        assertEquals(1, pool.stats().submitted());
    }

    @Test
    void everyTimerAndEveryRunIsCountedOnce() throws Exception {
        ScheduledPool pool = fixture.scheduled();
        ScheduledFuture<?> periodic = pool.scheduleAtFixedRate(counting, MINUTE, MINUTE);
        clock.advance(MINUTE.multipliedBy(3));
        awaitRuns(pool, 3, periodic);
        resultOf(pool.schedule(NOTHING, ZERO));
        failureOf(pool.schedule(failing, ZERO));
        pool.schedule(NOTHING, HOUR).cancel(false);
        pool.schedule(NOTHING, HOUR);
        awaitIdle(pool);

        assertEquals(2, pool.stats().scheduled());
        assertEquals(8, pool.stats().submitted());
        periodic.cancel(false);
        pool.shutdownNow();
        PoolStats stats = pool.stats();
        assertEquals(
                List.of(4L, 1L, 2L, 1L, 8L),
                List.of(stats.completed(), stats.failed(), stats.cancelled(), stats.handedBack(), stats.submitted()));
    }

    @Test
    void cancelQueuedTakesOnlyDelayedTasksThatAreDue() throws Exception {
        ScheduledPool pool = fixture.scheduled();
        fixture.occupy(pool, 1);
        Future<?> due = pool.schedule(NOTHING, ZERO);
        pool.schedule(NOTHING, HOUR);
        pool.scheduleAtFixedRate(NOTHING, ZERO, HOUR);

        assertEquals(1, pool.cancelQueued(task -> true));
        assertTrue(due.isCancelled());
    }

    @Test
    void badArgumentsAreNamed() {
        ScheduledPool pool = fixture.scheduled();

        assertMentions(
                assertThrows(IllegalArgumentException.class, () -> pool.scheduleAtFixedRate(NOTHING, 1, 0, MINUTES)),
                "period is 0",
                "schedule(...)");
        assertMentions(
                assertThrows(NullPointerException.class, () -> pool.scheduleWithFixedDelay(NOTHING, ZERO, null, HALT)),
                "delay is null");
        assertMentions(
                assertThrows(NullPointerException.class, () -> pool.scheduleAtFixedRate(NOTHING, ZERO, HOUR, null)),
                "afterFailure is null");
        assertEquals(0, pool.stats().submitted());
    }

    @Test
    void periodicTaskThatCannotKeepUpTakesTurnsWithALane() throws Exception {
        ScheduledPool pool = fixture.scheduled(builder -> builder.threads(1));
        Lane lane = pool.lane("l", settings -> settings.threads(1));
        Gate gate = fixture.occupy(pool, 1);
        AtomicInteger runs = new AtomicInteger();
        Runnable slow = () -> fixture.clock().advance(Duration.ofSeconds(2));
        pool.scheduleAtFixedRate(
                () -> {
                    runs.incrementAndGet();
                    slow.run();
                },
                0,
                1,
                SECONDS);
        for (int i = 0; i < 10; i++) {
            lane.execute(slow);
        }
        Future<Integer> runsBeforeLast = lane.submit(runs::get);

        gate.open();

        assertEquals(11, runsBeforeLast.get());
    }
}

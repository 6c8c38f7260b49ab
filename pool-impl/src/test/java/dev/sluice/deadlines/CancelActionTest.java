package dev.sluice.deadlines;

import static dev.sluice.support.Fixture.MINUTE;
import static dev.sluice.support.Fixture.PATIENCE;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.inBackground;
import static dev.sluice.support.Fixture.resultOf;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.Sluice;
import dev.sluice.api.CancelAction;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.TaskGroup;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code Sluice.onCancel}. */
@SuppressWarnings("FutureReturnValueIgnored")
class CancelActionTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final CountDownLatch started = new CountDownLatch(1);
    private final CountDownLatch released = new CountDownLatch(1);
    private final BlockingQueue<String> events = new LinkedBlockingQueue<>();

    enum Cause {
        CANCEL,
        RUN_LIMIT,
        GROUP,
        LANE_STOP,
        POOL_STOP
    }

    /** Like a query, it ends when it is told to, and notes an interrupt that comes first. */
    private boolean query() {
        started.countDown();
        try {
            released.await();
            events.add("released");
        } catch (InterruptedException e) {
            events.add("interrupted");
        }
        return true;
    }

    private String nextEvent() throws InterruptedException {
        return events.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }

    @ParameterizedTest
    @EnumSource
    void actionRunsOnAThreadOfItsOwnAndTheInterruptFollowsTheWork(Cause cause) throws Exception {
        Pool pool = fixture.pool(builder -> builder.deadlines(Deadlines.running(MINUTE)));
        Lane lane = pool.lane("db", settings -> {});
        TaskGroup group = lane.group(1);
        CancelAction action = () -> {
            events.add(Thread.currentThread().getName());
            released.countDown();
        };
        Callable<Boolean> task = () -> {
            Sluice.onCancel(action, () -> {
                started.countDown();
                Uninterruptibles.awaitUninterruptibly(released);
                return true;
            });
            return events.add("flag " + Thread.currentThread().isInterrupted());
        };
        Future<?> future = cause == Cause.GROUP ? group.submit(task) : lane.submit(task);
        started.await();

        switch (cause) {
            case CANCEL -> future.cancel(true);
            case RUN_LIMIT -> fixture.clock().advance(MINUTE);
            case GROUP -> group.cancel();
            case LANE_STOP -> lane.shutdownNow();
            case POOL_STOP -> pool.shutdownNow();
        }

        assertEquals("sluice-cancel", nextEvent());
        assertEquals("flag true", nextEvent());
        awaitIdle(pool);
        assertEquals(List.of(), List.copyOf(events));
    }

    @Test
    void interruptComesOnlyAfterTheActionHasBegunEvenIfThatBlocks() throws Exception {
        Pool pool = fixture.pool(builder -> builder);
        Gate gate = fixture.gate();
        Future<?> future = pool.submit(() -> Sluice.onCancel(
                () -> {
                    events.add("action");
                    gate.run();
                },
                this::query));
        Future<Boolean> next = pool.submit(() -> Thread.currentThread().isInterrupted());
        started.await();
        future.cancel(true);

        assertEquals("action", nextEvent());
        assertEquals("interrupted", nextEvent());
        assertFalse(next.isDone(), "the task must not go on while its action may still hit later work");
        gate.open();
        assertFalse(resultOf(next));
    }

    @Test
    void workIsStillInterruptedIfItsActionThrows() throws Exception {
        Pool pool = fixture.pool(builder -> builder);
        Future<?> future = pool.submit(() -> Sluice.onCancel(
                () -> {
                    throw new IOException("no connection");
                },
                this::query));
        started.await();
        future.cancel(true);

        assertEquals("interrupted", nextEvent());
        awaitIdle(pool);
    }

    @Test
    void actionOfWorkThatHasEndedNeverRuns() throws Exception {
        Pool pool = fixture.pool(builder -> builder);
        Future<?> future = pool.submit(() -> Sluice.onCancel(() -> events.add("stale"), () -> true) && query());
        started.await();
        future.cancel(true);

        assertEquals("interrupted", nextEvent());
    }

    @Test
    void nestedActionsAllRun() throws Exception {
        Pool pool = fixture.pool(builder -> builder);
        Future<?> future = pool.submit(() -> Sluice.onCancel(
                () -> events.add("outer"), () -> Sluice.onCancel(() -> events.add("inner"), this::query)));
        started.await();
        future.cancel(true);

        assertEquals(
                Set.of("outer", "inner", "interrupted"), Set.copyOf(List.of(nextEvent(), nextEvent(), nextEvent())));
    }

    @Test
    void cancelThatMayNotInterruptLeavesTheWorkAlone() throws Exception {
        Pool pool = fixture.pool(builder -> builder);
        Future<?> future = pool.submit(() -> Sluice.onCancel(() -> events.add("action"), this::query));
        started.await();
        future.cancel(false);
        released.countDown();

        awaitIdle(pool);
        assertEquals(List.of("released"), List.copyOf(events));
    }

    @Test
    void workDoesNotBeginOnAnInterruptedThread() {
        Thread.currentThread().interrupt();

        assertThrows(CancellationException.class, () -> Sluice.onCancel(() -> {}, this::query));
        assertTrue(Thread.interrupted());
        assertEquals(1, started.getCount());
    }

    @Test
    void racingCancelsNeverHitALaterTask() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1));
        for (int round = 0; round < 2_000; round++) {
            Semaphore stop = new Semaphore(0);
            AtomicBoolean running = new AtomicBoolean();
            Future<?> racing = pool.submit(() -> {
                running.set(true);
                return Sluice.onCancel(stop::release, () -> {
                    stop.acquireUninterruptibly(); // Only the action ends this, so one that is missed is a hang.
                    return true;
                });
            });
            while (!running.get()) {
                Thread.onSpinWait();
            }
            racing.cancel(true);
            assertFalse(resultOf(pool.submit(Thread::interrupted)));
        }
    }

    @Test
    void innerWorkDoesNotBeginWhileAnOuterScopeHoldsTheInterrupt() throws Exception {
        Pool pool = fixture.pool(builder -> builder);
        Future<?> future = pool.submit(() -> Sluice.onCancel(released::countDown, () -> {
            started.countDown();
            Uninterruptibles.awaitUninterruptibly(released);
            return Sluice.onCancel(() -> {}, () -> events.add("began"));
        }));
        started.await();
        future.cancel(true);

        awaitIdle(pool);
        assertEquals(List.of(), List.copyOf(events));
    }

    @Test
    void taskThatRunsOnItsCallerLeavesTheCallersActionAlone() throws Exception {
        Pool full = fixture.pool(builder -> builder.queueCapacity(0).onReject(RejectHandler.callerRuns()));
        fixture.occupy(full, 1);
        Future<Boolean> caller = inBackground(() -> {
            Sluice.onCancel(
                    () -> events.add("caller's action"),
                    () -> full.submitWithin(Deadlines.running(MINUTE), this::query));
            return Thread.interrupted();
        });
        started.await();
        fixture.clock().advance(MINUTE);

        assertFalse(resultOf(caller));
        assertEquals(List.of("interrupted"), List.copyOf(events));
    }
}

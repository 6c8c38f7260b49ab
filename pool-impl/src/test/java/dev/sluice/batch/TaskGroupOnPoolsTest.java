package dev.sluice.batch;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.awaitIdle;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import dev.sluice.SluiceQueue;
import dev.sluice.api.DeadlineException;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.TaskGroup;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.QueueKind;
import dev.sluice.support.UninterruptibleTask;
import dev.sluice.support.Waiting;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A group beside the other things that a pool does. */
@Timeout(60)
class TaskGroupOnPoolsTest {
    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final AtomicInteger runs = new AtomicInteger();
    private final IOException broken = new IOException("broken");

    @ParameterizedTest
    @EnumSource
    void rejectedTaskReleasesItsPermitAndTheOthersGoOn(TargetKind target) throws Exception {
        TaskGroup group = target.open(fixture, 1, 1, RejectHandler.abort()).group(3);
        Gate gate = fill(group);
        for (int i = 0; i < 3; i++) {
            assertThrows(RejectedExecutionException.class, () -> group.fork(this::fail));
        }
        gate.open();
        group.join();
        assertEquals(1, runs.get());
    }

    @ParameterizedTest
    @EnumSource
    void discardedOrEvictedTaskFailsTheGroup(TargetKind target) throws Exception {
        for (RejectHandler handler : List.of(RejectHandler.discard(), RejectHandler.discardOldest())) {
            Lane lane = target.open(fixture, 1, 1, handler);
            TaskGroup group = lane.group(3);
            Gate gate = fill(group);
            group.fork(runs::incrementAndGet);
            assertInstanceOf(CancellationException.class, causeOfFailure(group));
            assertEquals(1, gate.interrupts());
            assertEquals(0, runs.get());
            assertEquals(1, lane.stats().discarded());
        }
    }

    @ParameterizedTest
    @EnumSource
    void blockingHandlerHoldsTheProducerUntilThePoolHasRoom(TargetKind target) throws Exception {
        TaskGroup group = target.open(fixture, 1, 1, RejectHandler.block()).group(3);
        Gate gate = fill(group);
        Waiting producer = Waiting.in(() -> group.fork(runs::incrementAndGet));
        gate.open();
        producer.result().get();
        group.join();
        assertEquals(2, runs.get());
    }

    @ParameterizedTest
    @EnumSource
    void failureOfATaskRunInTheCallerFailsTheGroup(TargetKind target) throws Exception {
        TaskGroup group = target.open(fixture, 1, 1, RejectHandler.callerRuns()).group(3);
        fill(group);
        group.fork(this::fail);
        assertSame(broken, causeOfFailure(group));
    }

    @ParameterizedTest
    @EnumSource
    void taskRunInTheCallerIsInterruptedButTheProducerIsNot(TargetKind target) throws Exception {
        TaskGroup group = target.open(fixture, 1, 1, RejectHandler.callerRuns()).group(3);
        fill(group);
        Waiting producer = Waiting.in(() -> {
            group.fork(() -> {
                while (!Thread.currentThread().isInterrupted()) {
                    LockSupport.park();
                }
            });
            assertFalse(Thread.interrupted());
        });
        group.cancel();
        producer.result().get();
    }

    @ParameterizedTest
    @EnumSource
    void taskRunInTheCallerMayForkAtTheBound(TargetKind target) throws Exception {
        Lane lane = target.open(fixture, 1, 1, RejectHandler.callerRuns());
        TaskGroup group = lane.group(3);
        Gate gate = fill(group);
        group.fork(() -> group.fork(runs::incrementAndGet));
        assertEquals(1, runs.get());
        gate.open();
        group.join();
    }

    @ParameterizedTest
    @EnumSource
    void taskForwardedToAnotherPoolIsStillInterruptedAndAwaited(TargetKind target) throws Exception {
        Pool other = fixture.build(Sluice.builder("other").threads(1));
        TaskGroup group = target.open(fixture, 1, 1, rejection -> rejection.forwardTo(other))
                .group(3);
        fill(group);
        UninterruptibleTask forwarded = new UninterruptibleTask();
        group.fork(forwarded::run);
        forwarded.awaitStart();
        group.cancel();
        forwarded.awaitInterrupt();
        Waiting joiner = Waiting.in(group::join);
        forwarded.release();
        assertInstanceOf(CancellationException.class, joiner.thrown());
    }

    @Test
    void jdkPoliciesLeaveNoGroupWaiting() throws Exception {
        SluiceExecutor executor = fixture.manage(new SluiceExecutor(1, 1, 1, SECONDS, new SluiceQueue<>(1)));
        for (var policy :
                List.of(new ThreadPoolExecutor.DiscardPolicy(), new ThreadPoolExecutor.DiscardOldestPolicy())) {
            executor.setRejectedExecutionHandler(policy);
            TaskGroup group = executor.asPool().group(3);
            fill(group);
            group.fork(runs::incrementAndGet);
            assertInstanceOf(CancellationException.class, causeOfFailure(group));
            awaitIdle(executor.asPool());
        }
        assertEquals(0, runs.get());
    }

    @ParameterizedTest
    @EnumSource
    void decoratorWrapsEachTaskAndKeepsItsCheckedFailure(TargetKind target) throws Exception {
        Sluice.Builder builder = Sluice.builder("batch").decorator(task -> () -> {
            runs.incrementAndGet();
            task.run();
        });
        TaskGroup group = target.open(fixture, builder, 1).group(1);
        group.fork(NOTHING::run);
        group.fork(this::fail);
        assertSame(broken, causeOfFailure(group));
        assertEquals(2, runs.get());
    }

    @ParameterizedTest
    @EnumSource
    void decoratorThatThrowsFailsTheGroup(TargetKind target) throws Exception {
        RuntimeException thrown = new IllegalStateException("no context");
        TaskGroup group = target.open(
                        fixture,
                        Sluice.builder("batch").decorator(task -> {
                            throw thrown;
                        }),
                        1)
                .group(1);
        group.fork(runs::incrementAndGet);
        assertSame(thrown, causeOfFailure(group));
        assertEquals(0, runs.get());
    }

    @ParameterizedTest
    @EnumSource
    void taskThatExpiresInTheQueueFailsTheGroup(TargetKind target) throws Exception {
        Lane lane = target.open(fixture, Sluice.builder("batch").deadlines(Deadlines.inQueue(Duration.ofMillis(1))), 1);
        fixture.occupy(lane, 1);
        TaskGroup group = lane.group(1);
        group.fork(runs::incrementAndGet);
        assertEquals(
                DeadlineException.Kind.QUEUE,
                assertInstanceOf(DeadlineException.class, causeOfFailure(group)).kind());
        assertEquals(0, runs.get());
    }

    @ParameterizedTest
    @EnumSource
    void taskPastItsRunLimitFailsTheGroupAtOnceButIsAwaited(TargetKind target) throws Exception {
        Sluice.Builder builder = Sluice.builder("batch").deadlines(Deadlines.running(Duration.ofMillis(1)));
        TaskGroup group = target.open(fixture, builder, 1).group(1);
        UninterruptibleTask uninterruptible = new UninterruptibleTask();
        group.fork(uninterruptible::run);
        Throwable cause = assertThrows(ExecutionException.class, () -> group.fork(NOTHING::run))
                .getCause();
        assertEquals(
                DeadlineException.Kind.RUN,
                assertInstanceOf(DeadlineException.class, cause).kind());
        Waiting joiner = Waiting.in(group::join);
        uninterruptible.release();
        assertSame(cause, joiner.thrown().getCause());
    }

    @ParameterizedTest
    @EnumSource
    void shutdownLetsTheGroupFinishButRejectsMore(TargetKind target) throws Exception {
        Lane lane = target.open(fixture, 1);
        TaskGroup group = lane.group(3);
        Gate gate = fill(group);
        lane.shutdown();
        assertThrows(RejectedExecutionException.class, () -> group.fork(this::fail));
        gate.open();
        group.join();
        assertEquals(1, runs.get());
    }

    @ParameterizedTest
    @EnumSource
    void shutdownNowFailsTheGroupAndHandsBackAllOfItsQueuedWork(TargetKind target) throws Exception {
        Lane lane = target.open(fixture, 1);
        TaskGroup group = lane.group(5);
        UninterruptibleTask uninterruptible = new UninterruptibleTask();
        group.fork(uninterruptible::run);
        uninterruptible.awaitStart();
        for (int i = 0; i < 3; i++) {
            group.fork(runs::incrementAndGet);
        }
        List<Runnable> unrun = lane.shutdownNow();
        uninterruptible.release();
        assertInstanceOf(CancellationException.class, causeOfFailure(group));
        assertEquals(0, runs.get());
        unrun.forEach(Runnable::run);
        assertEquals(3, runs.get());
    }

    @ParameterizedTest
    @EnumSource
    void cancelQueuedSeesTheTaskAsItWasForked(TargetKind target) throws Exception {
        Lane lane = target.open(fixture, 1);
        fixture.occupy(lane, 1);
        TaskGroup group = lane.group(1);
        TaskGroup.Task task = runs::incrementAndGet;
        group.fork(task);
        assertEquals(1, lane.cancelQueued(task::equals));
        assertInstanceOf(CancellationException.class, causeOfFailure(group));
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.support.QueueKind#buffering")
    void cancelEmptiesAnyQueueOfThatGroupAlone(QueueKind kind) throws Exception {
        Pool pool = fixture.build(Sluice.builder("batch").threads(1).queue(kind.create(10)));
        Gate gate = fixture.occupy(pool, 1);
        TaskGroup cancelled = pool.group(2);
        TaskGroup spared = pool.group(2);
        for (int i = 0; i < 2; i++) {
            cancelled.fork(this::fail);
            spared.fork(runs::incrementAndGet);
        }
        cancelled.cancel();
        assertThrows(CancellationException.class, cancelled::join);
        assertEquals(2, pool.stats().queued());
        assertEquals(2, pool.stats().cancelled());
        gate.open();
        spared.join();
        assertEquals(2, runs.get());
    }

    /** Gives the group one task that waits at the gate that this returns, and one queued behind it. */
    private Gate fill(TaskGroup group) throws Exception {
        Gate gate = fixture.gate();
        group.fork(gate::run);
        gate.awaitArrivals(1);
        group.fork(runs::incrementAndGet);
        return gate;
    }

    private static Throwable causeOfFailure(TaskGroup group) {
        return assertThrows(ExecutionException.class, group::join).getCause();
    }

    private void fail() throws IOException {
        throw broken;
    }

    @Test
    void aFailedDecoratorIsCountedThoughTheGroupEndsMeanwhile() throws Exception {
        AtomicReference<TaskGroup> group = new AtomicReference<>();
        Pool pool = fixture.build(Sluice.builder("p").decorator(task -> {
            group.get().cancel();
            throw new IllegalStateException("planned");
        }));
        group.set(pool.group(1));

        group.get().fork(() -> {});

        assertThrows(CancellationException.class, group.get()::join);
        assertEquals(1, pool.stats().failed());
    }
}

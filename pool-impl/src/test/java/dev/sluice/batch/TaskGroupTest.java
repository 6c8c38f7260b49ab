package dev.sluice.batch;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.awaitCollected;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.TaskGroup;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.UninterruptibleTask;
import dev.sluice.support.Waiting;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a group promises its producer. */
@Timeout(60)
class TaskGroupTest {
    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final AtomicInteger runs = new AtomicInteger();
    private final IOException broken = new IOException("broken");

    @ParameterizedTest
    @EnumSource
    void joinWaitsForEveryTaskAndMoreMayFollow(TargetKind target) throws Exception {
        Lane lane = target.open(fixture, 3);
        try (TaskGroup group = lane.group(8)) {
            for (int batch = 1; batch <= 2; batch++) {
                for (int i = 0; i < 2_000; i++) {
                    group.fork(runs::incrementAndGet);
                }
                group.join();
                assertEquals(2_000 * batch, runs.get());
                assertEquals(2_000L * batch, lane.stats().completed());
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void boundBlocksTheProducerUntilATaskExits(TargetKind target) throws Exception {
        TaskGroup group = target.open(fixture, 3).group(2);
        Gate first = fixture.gate();
        group.fork(first::run);
        group.fork(fixture.gate()::run);
        Waiting producer = Waiting.in(() -> group.fork(runs::incrementAndGet));
        assertEquals(0, runs.get());
        first.open();
        producer.result().get();
        eventually().until(() -> runs.get() == 1);
    }

    @ParameterizedTest
    @EnumSource
    void checkedFailureInterruptsTheRunningAndTakesOutTheQueued(TargetKind target) throws Exception {
        Lane lane = target.open(fixture, 2);
        TaskGroup group = lane.group(10);
        Gate running = fixture.gate();
        Gate failing = fixture.gate();
        group.fork(running::run);
        running.awaitArrivals(1);
        group.fork(() -> {
            failing.run();
            fail();
        });
        failing.awaitArrivals(1);
        group.fork(runs::incrementAndGet);
        Future<String> outsider = lane.submit(() -> "untouched");
        failing.open();

        assertSame(broken, assertThrows(ExecutionException.class, group::join).getCause());
        assertEquals(1, running.interrupts());
        assertEquals(0, runs.get());
        assertEquals("untouched", outsider.get());
        eventually().until(() -> lane.stats().cancelled() == 2);
        assertEquals(1, lane.stats().failed());
    }

    @ParameterizedTest
    @EnumSource
    void joinOutwaitsAnInterruptedTaskAndThrowsTheFirstFailure(TargetKind target) throws Exception {
        TaskGroup group = target.open(fixture, 2).group(2);
        UninterruptibleTask uninterruptible = new UninterruptibleTask();
        group.fork(() -> {
            uninterruptible.run();
            throw new IllegalStateException("second");
        });
        uninterruptible.awaitStart();
        group.fork(this::fail);
        uninterruptible.awaitInterrupt();
        Waiting joiner = Waiting.in(group::join);
        uninterruptible.release();
        assertSame(
                broken,
                assertInstanceOf(ExecutionException.class, joiner.thrown()).getCause());
    }

    @ParameterizedTest
    @EnumSource
    void cancelWakesAProducerAtTheBoundAndDoesNotWait(TargetKind target) throws Exception {
        TaskGroup group = target.open(fixture, 1).group(1);
        UninterruptibleTask uninterruptible = new UninterruptibleTask();
        group.fork(uninterruptible::run);
        uninterruptible.awaitStart();
        Waiting producer = Waiting.in(() -> group.fork(runs::incrementAndGet));
        group.cancel();
        assertInstanceOf(CancellationException.class, producer.thrown());
        uninterruptible.awaitInterrupt();
        uninterruptible.release();
        assertThrows(CancellationException.class, group::join);
        group.close();
        assertEquals(0, runs.get());
    }

    @ParameterizedTest
    @EnumSource
    void failureIsThrownFromForkAndThenNotAgainFromClose(TargetKind target) throws Exception {
        TaskGroup group = target.open(fixture, 1).group(1);
        group.fork(this::fail);
        assertSame(
                broken,
                assertThrows(ExecutionException.class, () -> group.fork(runs::incrementAndGet))
                        .getCause());
        group.close();
        assertEquals(0, runs.get());
    }

    @ParameterizedTest
    @EnumSource
    void closeThrowsAFailureThatOnlyATaskHasHeardOf(TargetKind target) throws Exception {
        TaskGroup group = target.open(fixture, 2).group(3);
        Gate gate = fixture.gate();
        group.fork(() -> {
            gate.run();
            assertThrows(ExecutionException.class, () -> group.fork(NOTHING::run));
            runs.incrementAndGet();
        });
        gate.awaitArrivals(1);
        group.fork(this::fail);
        assertSame(broken, assertThrows(ExecutionException.class, group::close).getCause());
        assertEquals(1, runs.get());
        group.close();
    }

    @ParameterizedTest
    @EnumSource
    void interruptOfAWaitingProducerCancelsTheGroup(TargetKind target) throws Exception {
        Lane lane = target.open(fixture, 1);
        for (boolean forking : List.of(true, false)) {
            TaskGroup group = lane.group(1);
            Gate gate = fixture.gate();
            group.fork(gate::run);
            gate.awaitArrivals(1);
            Waiting producer = Waiting.in(forking ? () -> group.fork(NOTHING::run) : group::join);
            producer.thread().interrupt();
            assertInstanceOf(InterruptedException.class, producer.thrown());
            group.close();
            assertEquals(1, gate.interrupts());
        }
    }

    @ParameterizedTest
    @EnumSource
    void interruptedCloseCancelsStillWaitsAndKeepsTheFlag(TargetKind target) throws Exception {
        TaskGroup group = target.open(fixture, 1).group(1);
        UninterruptibleTask uninterruptible = new UninterruptibleTask();
        group.fork(() -> {
            uninterruptible.run();
            runs.incrementAndGet();
        });
        uninterruptible.awaitStart();
        Waiting closer = Waiting.in(() -> {
            assertThrows(CancellationException.class, group::close);
            assertTrue(Thread.interrupted());
            assertEquals(1, runs.get());
        });
        closer.thread().interrupt();
        uninterruptible.awaitInterrupt();
        uninterruptible.release();
        closer.result().get();
    }

    @ParameterizedTest
    @EnumSource
    void tasksMayForkAtAnyBoundWithoutDeadlock(TargetKind target) throws Exception {
        Lane lane = target.open(fixture, 2);
        for (int bound : List.of(1, 2, 64)) {
            runs.set(0);
            try (TaskGroup group = lane.group(bound)) {
                group.fork(() -> branch(group, 8));
            }
            assertEquals(511, runs.get());
        }
    }

    @ParameterizedTest
    @EnumSource
    void taskThatRunsInsideItsParentFailsTheGroupEvenIfTheParentHidesIt(TargetKind target) throws Exception {
        TaskGroup group = target.open(fixture, 1).group(1);
        group.fork(() -> assertThrows(ExecutionException.class, () -> group.fork(this::fail)));
        assertSame(broken, assertThrows(ExecutionException.class, group::join).getCause());
    }

    @ParameterizedTest
    @EnumSource
    void taskCannotJoinItsOwnGroup(TargetKind target) throws Exception {
        TaskGroup group = target.open(fixture, 1).group(1);
        group.fork(group::join);
        Throwable cause = assertThrows(ExecutionException.class, group::join).getCause();
        assertMentions(assertInstanceOf(IllegalStateException.class, cause), "its own group", "producer");
    }

    @ParameterizedTest
    @EnumSource
    void taskMayRunAGroupOfItsOwn(TargetKind target) throws Exception {
        Lane lane = target.open(fixture, 2);
        try (TaskGroup outer = lane.group(1)) {
            outer.fork(() -> {
                try (TaskGroup inner = lane.group(1)) {
                    inner.fork(runs::incrementAndGet);
                    inner.fork(runs::incrementAndGet);
                }
            });
        }
        assertEquals(2, runs.get());
    }

    @Test
    void manyProducersShareOneBound() throws Exception {
        Pool pool = fixture.build(Sluice.builder("batch").threads(6));
        AtomicInteger inside = new AtomicInteger();
        try (TaskGroup group = pool.group(2)) {
            Callable<Boolean> producer = () -> {
                for (int i = 0; i < 1_000; i++) {
                    group.fork(() -> {
                        assertTrue(inside.incrementAndGet() <= 2);
                        runs.incrementAndGet();
                        inside.decrementAndGet();
                    });
                }
                return true;
            };
            for (Future<Boolean> done :
                    List.of(inBackground(producer), inBackground(producer), inBackground(producer))) {
                done.get();
            }
        }
        assertEquals(3_000, runs.get());
    }

    @Test
    void openGroupKeepsNothingOfATaskThatHasEnded() throws Exception {
        try (TaskGroup group = TargetKind.POOL.open(fixture, 1).group(4)) {
            WeakReference<Object> captured = forkCapturing(group);
            group.join();
            awaitCollected(captured);
        }
    }

    @Test
    void badInputIsRejected() throws Exception {
        Lane pool = TargetKind.POOL.open(fixture, 1);
        assertMentions(
                assertThrows(IllegalArgumentException.class, () -> pool.group(0)), "inFlight is 0", "at least 1");
        TaskGroup group = pool.group(1);
        assertThrows(NullPointerException.class, () -> group.fork(null));
        group.close();
        assertMentions(assertThrows(IllegalStateException.class, () -> group.fork(NOTHING::run)), "closed");
    }

    private static WeakReference<Object> forkCapturing(TaskGroup group) throws Exception {
        StringBuilder captured = new StringBuilder();
        group.fork(() -> captured.append("ran"));
        return new WeakReference<>(captured);
    }

    private void branch(TaskGroup group, int depth) throws Exception {
        runs.incrementAndGet();
        for (int i = 0; depth > 0 && i < 2; i++) {
            group.fork(() -> branch(group, depth - 1));
        }
    }

    private void fail() throws IOException {
        throw broken;
    }
}

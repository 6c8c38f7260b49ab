package dev.sluice.batch;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.TaskGroup;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.UninterruptibleTask;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A group comes to its end whatever the reject handler does, and leaves other threads and tasks as it found them. */
@Timeout(60)
class TaskGroupProgressTest {
    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final AtomicInteger runs = new AtomicInteger();

    @ParameterizedTest
    @EnumSource
    void tasksThatForkIntoAFullPoolDoNotBlock(TargetKind target) throws Exception {
        try (TaskGroup group =
                target.open(fixture, 4, 16, RejectHandler.block()).group(64)) {
            group.fork(() -> branch(group, 10, 4));
        }
        assertEquals(11_111, runs.get());
    }

    @Test
    void chainOfForksAtTheBoundDoesNotOverflowTheStack() throws Exception {
        try (TaskGroup group = TargetKind.POOL.open(fixture, 1).group(1)) {
            group.fork(() -> branch(group, 1, 100_000));
        }
        assertEquals(100_001, runs.get());
    }

    @ParameterizedTest
    @EnumSource
    void producerThatWaitsForRoomInThePoolHearsOfAFailure(TargetKind target) throws Exception {
        assertBlockedProducerHearsOfAFailure(target.open(fixture, 1, 1, RejectHandler.block()));
    }

    @Test
    void producerThatWaitsForRoomInAnyQueueHearsOfAFailure() throws Exception {
        assertBlockedProducerHearsOfAFailure(fixture.build(Sluice.builder("batch")
                .threads(1)
                .queue(new LinkedBlockingQueue<>(1))
                .onReject(RejectHandler.block())));
    }

    /** The pool stays full throughout, since its running task does not exit. */
    private void assertBlockedProducerHearsOfAFailure(Lane lane) throws Exception {
        TaskGroup group = lane.group(2);
        IOException broken = new IOException("broken");
        Gate failing = fixture.gate();
        UninterruptibleTask uninterruptible = new UninterruptibleTask();
        group.fork(() -> {
            failing.run();
            assertThrows(
                    ExecutionException.class,
                    () -> group.fork(() -> {
                        throw broken;
                    }));
            Thread.interrupted();
            uninterruptible.run();
        });
        failing.awaitArrivals(1);
        lane.execute(NOTHING);
        var producer = Fixture.inBackground(() -> {
            Throwable thrown = assertThrows(ExecutionException.class, () -> group.fork(runs::incrementAndGet));
            assertFalse(Thread.interrupted());
            return thrown.getCause();
        });
        eventually().until(() -> lane.stats().blockedSubmitters() == 1);

        failing.open();

        assertSame(broken, producer.get(20, SECONDS));
        uninterruptible.release();
        group.close();
        assertEquals(0, runs.get());
    }

    @ParameterizedTest
    @EnumSource
    void cancelLeavesTheProducersOwnInterruptUnderCallerRuns(TargetKind target) throws Exception {
        Lane lane = target.open(fixture, 1, 1, RejectHandler.callerRuns());
        fixture.occupy(lane, 1);
        lane.execute(NOTHING);
        TaskGroup group = lane.group(1);

        group.fork(() -> {
            Thread.currentThread().interrupt();
            group.cancel();
        });

        assertTrue(Thread.interrupted());
    }

    @ParameterizedTest
    @EnumSource
    void cancelEndsATaskThatWaitsInAnotherExecutor(TargetKind target) throws Exception {
        List<Runnable> elsewhere = new ArrayList<>();
        Lane lane = target.open(fixture, 1, 1, rejection -> rejection.forwardTo(elsewhere::add));
        fixture.occupy(lane, 1);
        lane.execute(NOTHING);
        TaskGroup group = lane.group(1);
        group.fork(runs::incrementAndGet);

        group.cancel();

        assertThrows(CancellationException.class, group::join);
        elsewhere.get(0).run();
        assertEquals(0, runs.get());
    }

    @Test
    void callbackOfAShutdownMayWaitForAGroupThatItStops() throws Exception {
        Pool pool = fixture.build(Sluice.builder("batch").threads(1));
        fixture.occupy(pool, 1);
        TaskGroup group = pool.group(1);
        Future<ExecutionException> joined = pool.supplyAsync(() -> 1)
                .handle((result, failure) -> assertThrows(ExecutionException.class, group::join));
        group.fork(runs::incrementAndGet);

        assertEquals(2, Fixture.inBackground(pool::shutdownNow).get(20, SECONDS).size());

        assertInstanceOf(CancellationException.class, joined.get().getCause());
    }

    @Test
    void cancelReachesEveryTaskOfAGroupThatHasForkedMany() throws Exception {
        Pool pool = fixture.build(Sluice.builder("batch").threads(2));
        TaskGroup group = pool.group(8);
        Gate first = fixture.gate();
        group.fork(first::run);
        first.awaitArrivals(1);
        for (int i = 0; i < 2_000; i++) {
            group.fork(runs::incrementAndGet);
        }

        group.cancel();

        assertThrows(CancellationException.class, group::join);
        assertEquals(1, first.interrupts());
    }

    @Test
    void cancelDoesNotWalkThePoolsQueue() throws Exception {
        AtomicInteger walks = new AtomicInteger();
        @SuppressWarnings("serial")
        var queue = new LinkedBlockingQueue<Runnable>() {
            @Override
            public <T> T[] toArray(T[] array) {
                walks.incrementAndGet();
                return super.toArray(array);
            }

            @Override
            public Iterator<Runnable> iterator() {
                walks.incrementAndGet();
                return super.iterator();
            }
        };
        Pool pool = fixture.build(Sluice.builder("batch").threads(1).queue(queue));
        fixture.occupy(pool, 1);
        TaskGroup group = pool.group(1);
        group.fork(runs::incrementAndGet);
        walks.set(0);

        group.cancel();

        assertEquals(List.of(0, 0), List.of(walks.get(), queue.size()));
    }

    private void branch(TaskGroup group, int width, int depth) throws Exception {
        runs.incrementAndGet();
        for (int i = 0; depth > 0 && i < width; i++) {
            group.fork(() -> branch(group, width, depth - 1));
        }
    }

    @Test
    void taskThatIsForwardedToAFullPoolWaitsForRoomThere() throws Exception {
        Pool other = fixture.build(
                Sluice.builder("other").threads(1).queueCapacity(0).onReject(RejectHandler.block()));
        RejectHandler forward = rejection -> rejection.forwardTo(other);
        Pool own =
                fixture.build(Sluice.builder("own").threads(1).queueCapacity(0).onReject(forward));
        fixture.occupy(own, 1);
        Gate inOther = fixture.occupy(other, 1);
        Future<?> batch = inBackground(() -> {
            try (TaskGroup group = own.group(1)) {
                group.fork(runs::incrementAndGet);
            }
            return null;
        });
        eventually().until(() -> other.stats().blockedSubmitters() == 1);

        inOther.open();

        batch.get();
        assertEquals(2, other.stats().completed());
    }
}

package dev.sluice.batch;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.awaitCollected;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.sluice.Sluice;
import dev.sluice.api.Completions;
import dev.sluice.api.DeadlineException;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Growth;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import dev.sluice.support.CapturedLog;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.QueueKind;
import dev.sluice.support.UninterruptibleTask;
import dev.sluice.support.Waiting;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The test's own thread is the event loop. */
@Timeout(60)
class CompletionsTest {
    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final AtomicInteger runs = new AtomicInteger();
    private final IOException broken = new IOException("broken");
    private final Semaphore wakeUps = new Semaphore(0);

    /** Each result or failure that a handler was given. Only the loop's thread may touch it. */
    private final List<Object> handled = new ArrayList<>();

    @ParameterizedTest
    @EnumSource
    void batchHasOneWakeUpAndIsHandledInOrderOnTheLoop(TargetKind target) throws Exception {
        Lane lane = target.open(fixture, 1);
        Completions loop = lane.completions(10, wakeUps::release);
        Thread self = Thread.currentThread();
        for (int batch = 0; batch < 2; batch++) {
            var unused = loop.post(
                    Thread::currentThread,
                    (worker, failure) -> handled.add(!self.equals(worker) && self.equals(Thread.currentThread())));
            post(loop, () -> "second");
            post(loop, () -> {
                throw broken;
            });
            lane.submit(NOTHING).get();
            assertEquals(1, wakeUps.drainPermits());
            assertEquals(List.of(), handled);
            assertEquals(3, loop.pending());
            assertEquals(3, loop.drain());
            assertEquals(List.of(true, "second", broken), handled);
            assertEquals(0, loop.pending());
            assertEquals(0, loop.drain());
            handled.clear();
        }
    }

    @ParameterizedTest
    @EnumSource
    void loopThatDrainsOnlyWhenWokenMissesNothing(TargetKind target) throws Exception {
        Completions loop = target.open(fixture, 3).completions(16, wakeUps::release);
        int[] calls = new int[10_000];
        for (int i = 0; i < calls.length; i++) {
            while (loop.pending() == 16) {
                wakeUps.acquire();
                loop.drain();
            }
            int index = i;
            var unused = loop.post(() -> index, (result, failure) -> calls[result]++);
        }
        finish(loop);
        assertTrue(IntStream.of(calls).allMatch(count -> count == 1));
    }

    @ParameterizedTest
    @EnumSource
    void capacityCountsUnhandledResultsAndAsksNoRejectHandler(TargetKind target) throws Exception {
        Lane lane = target.open(fixture, 1, 10, RejectHandler.callerRuns());
        Completions loop = lane.completions(1, wakeUps::release);
        post(loop, () -> "first");
        wakeUps.acquire();
        assertMentions(
                assertThrows(RejectedExecutionException.class, () -> post(loop, runs::incrementAndGet)),
                lane.name(),
                "1 posted",
                "drain()");
        assertEquals(1, lane.stats().rejected());
        loop.drain();
        post(loop, () -> "second");
        finish(loop);
        assertEquals(List.of("first", "second"), handled);
        assertEquals(0, runs.get());
    }

    @ParameterizedTest
    @EnumSource
    void handlerHasRoomToPostAgain(TargetKind target) throws Exception {
        Completions loop = target.open(fixture, 1).completions(1, wakeUps::release);
        var unused =
                loop.post(() -> null, (result, failure) -> post(loop, () -> "after " + result + " and " + failure));
        finish(loop);
        assertEquals(List.of("after null and null"), handled);
    }

    @ParameterizedTest
    @EnumSource
    void cancelledTaskIsHandledOnlyOnceItHasExited(TargetKind target) throws Exception {
        Completions loop = target.open(fixture, 1).completions(2, wakeUps::release);
        UninterruptibleTask uninterruptible = new UninterruptibleTask();
        Future<?> running = post(loop, Executors.callable(uninterruptible));
        uninterruptible.awaitStart();
        running.cancel(true);
        uninterruptible.awaitInterrupt();
        assertEquals(0, loop.drain());
        post(loop, runs::incrementAndGet).cancel(false);
        assertEquals(1, loop.drain());
        uninterruptible.release();
        finish(loop);
        assertHandled(CancellationException.class, CancellationException.class);
        assertEquals(0, runs.get());
    }

    @ParameterizedTest
    @EnumSource
    void rejectedTaskIsNeverHandledAndTakesNoRoom(TargetKind target) throws Exception {
        Completions loop = target.open(fixture, 1, 1, RejectHandler.abort()).completions(3, wakeUps::release);
        Gate gate = fill(loop);
        assertThrows(RejectedExecutionException.class, () -> post(loop, () -> "rejected"));
        assertEquals(2, loop.pending());
        gate.open();
        finish(loop);
        assertEquals(List.of("running", "queued"), handled);
    }

    @ParameterizedTest
    @EnumSource
    void discardedTaskIsHandledAsCancelled(TargetKind target) throws Exception {
        RejectHandler discardsAndThrows = rejection -> {
            rejection.discard();
            throw rejection.toException();
        };
        for (RejectHandler handler :
                List.of(RejectHandler.discard(), RejectHandler.discardOldest(), discardsAndThrows)) {
            Completions loop = target.open(fixture, 1, 1, handler).completions(3, wakeUps::release);
            Gate gate = fill(loop);
            post(loop, () -> "last");
            gate.open();
            finish(loop);
            assertHandled(CancellationException.class, String.class, String.class);
            assertEquals(handler.equals(RejectHandler.discardOldest()) ? "last" : "queued", handled.get(2));
            handled.clear();
        }
    }

    @ParameterizedTest
    @EnumSource
    void taskThatIsRunElsewhereIsStillHandledByDrain(TargetKind target) throws Exception {
        for (RejectHandler handler :
                List.<RejectHandler>of(RejectHandler.callerRuns(), rejection -> rejection.forwardTo(Runnable::run))) {
            Completions loop = target.open(fixture, 1, 1, handler).completions(3, wakeUps::release);
            fill(loop);
            post(loop, () -> "elsewhere");
            assertEquals(List.of(), handled);
            assertEquals(1, wakeUps.drainPermits());
            loop.drain();
            assertEquals(List.of("elsewhere"), handled);
            handled.clear();
        }
    }

    @ParameterizedTest
    @EnumSource
    void blockingHandlerHoldsThePosterUntilThePoolHasRoom(TargetKind target) throws Exception {
        Completions loop = target.open(fixture, 1, 1, RejectHandler.block()).completions(3, wakeUps::release);
        Gate gate = fill(loop);
        Waiting poster = Waiting.in(() -> post(loop, () -> "last"));
        gate.open();
        poster.result().get();
        finish(loop);
        assertEquals(List.of("running", "queued", "last"), handled);
    }

    @ParameterizedTest
    @EnumSource
    void shutdownNowLeavesNoHandlerUncalled(TargetKind target) throws Exception {
        Lane lane = target.open(fixture, 1);
        Completions loop = lane.completions(3, wakeUps::release);
        fill(loop);
        assertEquals(1, lane.shutdownNow().size());
        assertThrows(RejectedExecutionException.class, () -> post(loop, () -> "late"));
        finish(loop);
        assertTrue(handled.remove("running"));
        assertHandled(CancellationException.class);
    }

    @ParameterizedTest
    @EnumSource
    void deadlinesReachTheHandler(TargetKind target) throws Exception {
        Deadlines limits = Deadlines.inQueue(Duration.ofMillis(1));
        Lane lane = target.open(fixture, Sluice.builder("batch").deadlines(limits), 1);
        fixture.occupy(lane, 1);
        Completions stale = lane.completions(1, wakeUps::release);
        post(stale, runs::incrementAndGet);
        finish(stale);
        Sluice.Builder limited = Sluice.builder("batch").deadlines(Deadlines.running(Duration.ofMillis(1)));
        Completions slow = target.open(fixture, limited, 1).completions(1, wakeUps::release);
        post(slow, Executors.callable(fixture.gate()));
        finish(slow);
        assertEquals(
                List.of(DeadlineException.Kind.QUEUE, DeadlineException.Kind.RUN),
                handled.stream()
                        .map(failure -> ((DeadlineException) failure).kind())
                        .toList());
    }

    @ParameterizedTest
    @EnumSource
    void decoratorWrapsTheTaskAndItsFailureReachesTheHandler(TargetKind target) throws Exception {
        Sluice.Builder builder = Sluice.builder("batch").decorator(task -> {
            if (runs.get() > 0) {
                throw new IllegalStateException("no context");
            }
            return () -> {
                runs.incrementAndGet();
                task.run();
            };
        });
        Completions loop = target.open(fixture, builder, 1).completions(1, wakeUps::release);
        for (int i = 0; i < 2; i++) {
            post(loop, runs::get);
            finish(loop);
        }
        assertHandled(Integer.class, IllegalStateException.class);
        assertEquals(1, handled.get(0));
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.support.QueueKind#buffering")
    void worksOnAnyQueue(QueueKind kind) throws Exception {
        Pool pool = fixture.build(Sluice.builder("batch").threads(1).queue(kind.create(10)));
        Completions loop = pool.completions(3, wakeUps::release);
        Gate gate = fill(loop);
        post(loop, () -> "cancelled").cancel(false);
        gate.open();
        finish(loop);
        assertHandled(CancellationException.class, String.class, String.class);
    }

    @Test
    void handlerThatThrowsDoesNotStopTheRest() throws Exception {
        Lane pool = TargetKind.POOL.open(fixture, 1);
        Completions loop = pool.completions(2, wakeUps::release);
        RuntimeException thrown = new IllegalStateException("handler");
        var unused = loop.post(() -> 1, (result, failure) -> {
            throw thrown;
        });
        post(loop, () -> "next");
        pool.submit(NOTHING).get();
        Thread drainer = new Thread(loop::drain);
        drainer.setUncaughtExceptionHandler((thread, uncaught) -> handled.add(uncaught));
        drainer.start();
        drainer.join();
        assertEquals(List.of(thrown, "next"), handled);
    }

    @Test
    void wakeUpThatThrowsIsLoggedAndLosesNoResult() throws Exception {
        Lane pool = TargetKind.POOL.open(fixture, 1);
        Completions loop = pool.completions(1, () -> {
            throw new IllegalStateException("closed");
        });
        CapturedLog log = fixture.captureLog();
        post(loop, () -> "kept");
        pool.submit(NOTHING).get();
        assertTrue(log.messages().toString().contains("wakes an event loop"));
        loop.drain();
        assertEquals(List.of("kept"), handled);
    }

    @Test
    void wakeUpThatThrowsIsMadeAgainWithNoFurtherResult() throws Exception {
        AtomicInteger calls = new AtomicInteger();
        Completions loop = TargetKind.POOL.open(fixture, 1).completions(1, () -> {
            if (calls.incrementAndGet() <= 2) {
                throw new OutOfMemoryError("of the wake-up's own");
            }
            wakeUps.release();
        });
        CapturedLog log = fixture.captureLog();
        post(loop, () -> "late");
        finish(loop);
        assertEquals(1, log.messages().size());
        assertEquals(List.of("late"), handled);
        assertEquals(3, calls.get());
    }

    @Test
    void wakeUpThatBlocksLeavesThePoolFreeToGrow() throws Exception {
        Pool pool =
                fixture.build(Sluice.builder("p").coreThreads(0).maxThreads(2).growth(Growth.THREADS_FIRST));
        Gate waking = fixture.gate();
        post(pool.completions(1, waking), () -> "first");
        waking.awaitArrivals(1);

        assertEquals(1, pool.submit(() -> 1).get());
    }

    @Test
    void wakeUpDoesNotSeeTheInterruptOfItsTask() throws Exception {
        CompletableFuture<Boolean> interrupted = new CompletableFuture<>();
        Completions loop = TargetKind.POOL
                .open(fixture, 1)
                .completions(
                        1, () -> interrupted.complete(Thread.currentThread().isInterrupted()));
        post(loop, Executors.callable(() -> Thread.currentThread().interrupt()));
        assertFalse(interrupted.get());
    }

    @Test
    void handledResultIsNotKept() throws Exception {
        Completions loop = TargetKind.POOL.open(fixture, 1).completions(1, wakeUps::release);
        post(loop, Object::new);
        finish(loop);
        awaitCollected(new WeakReference<>(handled.remove(0)));
        assertEquals(0, loop.pending());
    }

    @Test
    void badInputIsRejected() throws Exception {
        Lane pool = TargetKind.POOL.open(fixture, 1);
        assertMentions(
                assertThrows(IllegalArgumentException.class, () -> pool.completions(0, NOTHING)),
                "capacity is 0",
                "at least 1");
        assertMentions(assertThrows(NullPointerException.class, () -> pool.completions(1, null)), "wakeUp");
        Completions loop = pool.completions(1, NOTHING);
        assertThrows(NullPointerException.class, () -> post(loop, null));
        assertThrows(NullPointerException.class, () -> loop.post(() -> 1, null));
        assertEquals(0, loop.pending());
    }

    @CanIgnoreReturnValue
    private Future<?> post(Completions loop, Callable<?> task) {
        return loop.post(task, (result, failure) -> handled.add(failure == null ? result : failure));
    }

    /** Posts one task that waits at the gate that this returns, and one that is queued behind it. */
    private Gate fill(Completions loop) throws InterruptedException {
        Gate gate = fixture.gate();
        post(loop, Executors.callable(gate, "running"));
        gate.awaitArrivals(1);
        post(loop, () -> "queued");
        return gate;
    }

    private void finish(Completions loop) throws InterruptedException {
        while (loop.pending() > 0) {
            wakeUps.acquire();
            loop.drain();
        }
    }

    private void assertHandled(Class<?>... types) {
        assertEquals(List.of(types), handled.stream().map(Object::getClass).toList());
    }
}

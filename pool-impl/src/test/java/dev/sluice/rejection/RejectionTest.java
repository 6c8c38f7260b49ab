package dev.sluice.rejection;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.PATIENCE;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.Internals;
import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import dev.sluice.SluiceQueue;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolStats;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.RejectReason;
import dev.sluice.api.Rejection;
import dev.sluice.support.CapturedLog;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.QueueKind;
import dev.sluice.support.Unprintable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor.CallerRunsPolicy;
import java.util.concurrent.ThreadPoolExecutor.DiscardOldestPolicy;
import java.util.concurrent.ThreadPoolExecutor.DiscardPolicy;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of a task that the pool cannot take, and of whoever waits for it. */
class RejectionTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private Gate gate;

    /** One thread, occupied, and room for one task. */
    private Pool busy(QueueKind kind, RejectHandler handler) throws InterruptedException {
        Pool pool = fixture.build(
                Sluice.builder("orders").threads(1).queue(kind.create(1)).onReject(handler));
        gate = fixture.occupy(pool, 1);
        return pool;
    }

    private Pool full(RejectHandler handler) throws InterruptedException {
        Pool pool = busy(QueueKind.SLUICE, handler);
        pool.execute(NOTHING);
        return pool;
    }

    private static RejectHandler jdk(RejectedExecutionHandler handler) {
        try (Pool pool = Sluice.builder("p").onReject(handler).build()) {
            return pool.config().rejectHandler();
        }
    }

    static List<Object[]> discarders() {
        return Stream.of(QueueKind.bounded())
                .flatMap(kind -> Stream.of(
                        new Object[] {kind, RejectHandler.discard(), false},
                        new Object[] {kind, jdk(new DiscardPolicy()), false},
                        new Object[] {kind, RejectHandler.discardOldest(), true},
                        new Object[] {kind, jdk(new DiscardOldestPolicy()), true}))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("discarders")
    void aDiscardedFutureIsCancelledAndCountedBeforeSubmitReturns(QueueKind kind, RejectHandler handler, boolean oldest)
            throws Exception {
        Pool pool = busy(kind, handler);

        Future<String> first = pool.supplyAsync(() -> "first");
        Future<String> second = pool.submit(() -> "second");

        assertTrue((oldest ? first : second).isCancelled());
        assertEquals(1, pool.stats().discarded());
        gate.open();
        assertEquals(oldest ? "second" : "first", (oldest ? second : first).get());
        assertEquals(3, pool.stats().submitted());
    }

    @ParameterizedTest
    @MethodSource("discarders")
    void invokeAllAndInvokeAnyEndWhenTasksAreDiscarded(QueueKind kind, RejectHandler handler, boolean oldest)
            throws Exception {
        List<Callable<Integer>> tasks = List.of(() -> 1, () -> 2, () -> 3);
        Pool forAll = busy(kind, handler);
        Future<List<Future<Integer>>> all = inBackground(() -> forAll.invokeAll(tasks));
        eventually().until(() -> forAll.stats().discarded() == 2);
        gate.open();
        assertEquals(2, all.get().stream().filter(Future::isCancelled).count());

        Pool forAny = busy(kind, handler);
        Future<Integer> any = inBackground(() -> forAny.invokeAny(tasks));
        eventually().until(() -> forAny.stats().discarded() == 2);
        gate.open();
        assertEquals(oldest ? 3 : 1, any.get());
    }

    @Test
    void invokeAnyFailsWhenEveryTaskIsDiscardedOnEitherKindOfPool() throws Exception {
        SluiceExecutor executor =
                fixture.manage(new SluiceExecutor(1, 1, 0, SECONDS, new SluiceQueue<>(0), new DiscardPolicy()));
        fixture.occupy(executor, 1);

        for (ExecutorService service : List.of(executor, executor.asPool())) {
            assertThrows(
                    ExecutionException.class, () -> service.invokeAny(List.<Callable<Integer>>of(() -> 1, () -> 2)));
            assertTrue(service.submit(NOTHING).isCancelled());
        }
    }

    @ParameterizedTest
    @MethodSource("discarders")
    void aFutureThatThePoolDidNotMakeIsNeverDiscarded(QueueKind kind, RejectHandler handler, boolean oldest)
            throws Exception {
        Pool pool = busy(kind, handler);
        CompletableFuture<String> queued = CompletableFuture.supplyAsync(() -> "kept", pool);
        Callable<Integer> one = () -> 1;

        Stream.<Executable>of(
                        () -> CompletableFuture.supplyAsync(() -> 1, pool),
                        () -> new ExecutorCompletionService<Integer>(pool).submit(one),
                        () -> MoreExecutors.listeningDecorator(Executors.unconfigurableExecutorService(pool))
                                .invokeAny(List.of(one)))
                .forEach(submit -> assertMentions(
                        assertThrows(RejectedExecutionException.class, submit),
                        "not made by this pool",
                        oldest ? "not evicted" : "full"));

        gate.open();
        assertEquals("kept", queued.get());
        assertEquals(
                List.of(3L, 0L), List.of(pool.stats().rejected(), pool.stats().discarded()));
    }

    @Test
    void afterShutdownSluicesHandlersThrowAndTheJdksCancel() throws Exception {
        for (RejectHandler handler : List.of(
                RejectHandler.abort(),
                RejectHandler.callerRuns(),
                RejectHandler.discard(),
                RejectHandler.discardOldest(),
                RejectHandler.block())) {
            Pool pool = full(handler);
            pool.shutdown();
            assertMentions(assertThrows(RejectedExecutionException.class, () -> pool.submit(NOTHING)), "shut down");
            assertEquals(1, pool.stats().rejections(RejectReason.SHUTDOWN));
        }
        for (RejectedExecutionHandler handler :
                List.of(new CallerRunsPolicy(), new DiscardPolicy(), new DiscardOldestPolicy())) {
            Pool pool = full(jdk(handler));
            pool.shutdown();
            assertTrue(pool.submit(NOTHING).isCancelled());
            assertEquals(1, pool.stats().queued());
        }
    }

    @Test
    void theMessageGivesTheNameTheReasonAndTheNumbersButNotTheTasksText() throws Exception {
        Pool pool = full(RejectHandler.abort());

        RejectedExecutionException thrown =
                assertThrows(RejectedExecutionException.class, () -> pool.submit(new Unprintable()));

        assertEquals(
                "Pool \"orders\" rejected a " + Unprintable.class.getName()
                        + ": it is full (1 of 1 threads busy, 1 of 1 queued).",
                thrown.getMessage());
    }

    @Test
    void theNumbersAreThoseOfTheDecisionEvenIfThePoolHasDrainedSince() throws Exception {
        AtomicReference<Pool> pool = new AtomicReference<>();
        pool.set(full(rejection -> {
            gate.open();
            assertDoesNotThrow(() -> awaitIdle(pool.get()));
            throw rejection.toException();
        }));

        assertMentions(
                assertThrows(RejectedExecutionException.class, () -> pool.get().execute(NOTHING)),
                "1 of 1 threads busy, 1 of 1 queued");
    }

    @Test
    void tryExecuteSaysNoWithoutTheHandler() throws Exception {
        Pool pool = full(RejectHandler.callerRuns());
        AtomicBoolean ran = new AtomicBoolean();

        assertFalse(pool.tryExecute(() -> ran.set(true)));
        gate.open();
        pool.close();
        assertFalse(pool.tryExecute(() -> ran.set(true)));

        assertFalse(ran.get());
        PoolStats stats = pool.stats();
        assertEquals(2, stats.rejected());
        assertEquals(1, stats.rejections(RejectReason.FULL));
        assertEquals(1, stats.rejections(RejectReason.SHUTDOWN));
    }

    @Test
    void aPoolThatHasLongBeenFullSeesEveryKindOfRoomAtOnce() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1).queueCapacity(1));
        Gate running = fixture.gate();
        Future<?> first = pool.submit(running);
        Gate stuck = fixture.gate();
        Future<?> queued = pool.submit(stuck);
        List<Callable<?>> waysToMakeRoom = List.of(
                () -> queued.cancel(false),
                () -> ((ThreadPoolExecutor) pool).getQueue().poll(),
                () -> ((ThreadPoolExecutor) pool).remove(stuck),
                Executors.callable(() -> pool.reconfigure(settings -> settings.queueCapacity(2))),
                () -> {
                    running.open();
                    return first.get();
                });

        for (Callable<?> makeRoom : waysToMakeRoom) {
            for (int i = 0; i < 1_000; i++) {
                assertFalse(pool.tryExecute(NOTHING));
            }
            makeRoom.call();
            assertTrue(pool.tryExecute(stuck));
        }
        assertEquals(5_000, pool.stats().rejected());
    }

    @Test
    void callerRunsTreatsTheTaskAsAWorkerWould() throws Exception {
        Pool pool = full(RejectHandler.callerRuns());
        List<Throwable> uncaught = new ArrayList<>();
        RuntimeException failure = new IllegalStateException();
        Thread.currentThread().setUncaughtExceptionHandler((thread, thrown) -> uncaught.add(thrown));

        assertSame(Thread.currentThread(), pool.submit(Thread::currentThread).get());
        pool.execute(() -> {
            throw failure;
        });

        Thread.currentThread().setUncaughtExceptionHandler(null);
        assertEquals(List.of(failure), uncaught);
        PoolStats stats = pool.stats();
        assertEquals(List.of(2L, 1L, 1L), List.of(stats.ranInCaller(), stats.completed(), stats.failed()));
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.support.QueueKind#bounded")
    void aBlockedSubmitterWakesOnRoomInterruptOrShutdown(QueueKind kind) throws Exception {
        Pool pool = busy(kind, RejectHandler.block());
        Future<?> queued = pool.submit(NOTHING);
        CompletableFuture<Boolean> flagKept = new CompletableFuture<>();

        Future<?> interrupted = blocked(pool, () -> {
            assertInstanceOf(
                    InterruptedException.class,
                    assertThrows(RejectedExecutionException.class, () -> pool.execute(NOTHING))
                            .getCause());
            return flagKept.complete(Thread.interrupted());
        });
        interrupted.cancel(true);
        assertTrue(flagKept.get(PATIENCE.toSeconds(), SECONDS));

        Future<?> admitted = blocked(pool, () -> pool.submit(NOTHING));
        queued.cancel(false);
        admitted.get();

        Future<?> shutOut = blocked(pool, () -> pool.submit(NOTHING));
        pool.shutdown();
        assertMentions(assertThrows(ExecutionException.class, shutOut::get).getCause(), "shut down");

        PoolStats stats = pool.stats();
        assertEquals(List.of(1, 0, 2L), List.of(stats.queued(), stats.blockedSubmitters(), stats.rejected()));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 3})
    void everyBlockedSubmitterGetsInThoughTheWorkersStayBusy(int capacity) throws Exception {
        ClockProbe clock = fixture.clock();
        Pool pool = fixture.build(Internals.builder("p", clock, 4)
                .threads(3)
                .queueCapacity(capacity)
                .onReject(RejectHandler.block()));
        Gate first = fixture.occupy(pool, 3);
        Gate stuck = fixture.gate();
        for (int i = 0; i < capacity; i++) {
            pool.execute(stuck);
        }
        List<? extends Future<?>> submitters = IntStream.range(0, 3)
                .mapToObj(i -> inBackground(() -> pool.submit(stuck)))
                .toList();
        clock.awaitParked(3);

        first.open();

        for (Future<?> submitter : submitters) {
            submitter.get(PATIENCE.toSeconds(), SECONDS);
        }
        stuck.awaitArrivals(3);
        assertEquals(6L + capacity, pool.stats().submitted());
    }

    @Test
    void aRejectionSaysWhetherItIsSettledAndIsSettledOnce() throws Exception {
        List<Boolean> answers = new ArrayList<>();
        Pool pool = full(rejection -> {
            answers.add(rejection.awaitRoom(Duration.ZERO));
            answers.add(rejection.replaceOldest());
            for (Executable again : List.<Executable>of(
                    rejection::discard,
                    rejection::replaceOldest,
                    () -> rejection.forwardTo(Runnable::run),
                    () -> rejection.awaitRoom(Duration.ZERO))) {
                assertThrows(IllegalStateException.class, again);
            }
            answers.add(true);
        });

        pool.execute(NOTHING);

        assertEquals(List.of(false, true, true), answers);
        assertEquals(3, pool.stats().submitted());
    }

    private static Future<?> blocked(Pool pool, Callable<?> submit) {
        Future<?> submitter = inBackground(submit);
        eventually().until(() -> pool.stats().blockedSubmitters() == 1);
        return submitter;
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.support.QueueKind#bounded")
    void blockingEndsAtItsTimeout(QueueKind kind) throws Exception {
        for (Duration timeout : List.of(Duration.ZERO, Duration.ofMillis(1))) {
            Pool pool = busy(kind, RejectHandler.block(timeout));
            pool.execute(NOTHING);
            assertMentions(
                    assertThrows(RejectedExecutionException.class, () -> pool.execute(NOTHING)),
                    "full",
                    "within " + timeout);
        }
    }

    @Test
    void aUsersHandlerSeesTheTaskAndTheNumbersAndCanForward() throws Exception {
        Pool overflow = fixture.build(Sluice.builder("overflow").threads(1));
        Callable<String> task = () -> Thread.currentThread().getName();
        List<Object> seen = new ArrayList<>();
        Pool pool = full(r -> {
            Collections.addAll(seen, r.poolName(), r.reason(), r.task(), r.threads(), r.queued());
            r.forwardTo(overflow);
        });

        assertEquals("overflow-1", pool.submit(task).get());

        assertEquals(List.of("orders", RejectReason.FULL, task, 1, 1), seen);
        assertEquals(1, pool.stats().forwarded());
        assertEquals(1, overflow.stats().completed());
    }

    @Test
    void aHandlerThatDoesNothingHasDiscardedTheTaskAndCannotSettleItLater() throws Exception {
        List<Rejection> kept = new ArrayList<>();
        Pool pool = full(kept::add);

        assertTrue(pool.submit(NOTHING).isCancelled());

        assertThrows(IllegalStateException.class, kept.get(0)::runInCaller);
        assertEquals(1, pool.stats().discarded());
    }

    @Test
    void aSubmitWhoseTaskRanDoesNotThrow() throws Exception {
        Pool pool = full(rejection -> {
            rejection.runInCaller();
            rejection.runInCaller();
        });
        AtomicInteger runs = new AtomicInteger();

        CapturedLog log = fixture.captureLog();
        pool.execute(runs::incrementAndGet);
        assertEquals(1, log.messages().size());

        assertEquals(1, runs.get());
        assertEquals(0, pool.stats().rejected());
    }

    @Test
    void aUsersJdkHandlerOwnsTheTask() throws Exception {
        List<Object> given = new ArrayList<>();
        Pool pool = full(jdk((task, executor) -> Collections.addAll(given, task, executor)));

        Future<String> future = pool.submit(() -> "late");

        assertEquals(List.of(future, pool), given);
        assertFalse(future.isDone());
        ((Runnable) given.get(0)).run();
        assertEquals("late", future.get());
        assertEquals(1, pool.stats().forwarded());
    }

    @ParameterizedTest
    @EnumSource(
            names = {"TRANSFER", "PRIORITY"},
            mode = EnumSource.Mode.EXCLUDE)
    void aLegacyHandlerMayPutTheTaskInTheQueue(QueueKind kind) throws Exception {
        Pool pool = fixture.build(Sluice.builder("p")
                .threads(2)
                .queue(kind.create(1))
                .onReject((task, executor) -> Uninterruptibles.putUninterruptibly(executor.getQueue(), task)));

        List<Future<Integer>> futures = pool.invokeAll(Collections.nCopies(2_000, () -> 1));

        for (Future<Integer> future : futures) {
            assertEquals(1, future.get());
        }
    }

    @Test
    void discardOldestWithNothingToEvictDoesNotRecurse() throws Exception {
        SluiceExecutor executor = fixture.manage(
                new SluiceExecutor(1, 1, 0, SECONDS, new SynchronousQueue<>(), new DiscardOldestPolicy()));
        fixture.occupy(executor, 1);
        assertTrue(executor.submit(NOTHING).isCancelled());

        executor.asPool().reconfigure(settings -> settings.onReject(RejectHandler.discardOldest()));
        assertThrows(RejectedExecutionException.class, () -> executor.submit(NOTHING));
    }

    @Test
    void aLibraryMayWrapSluicesHandlerAsAJdkOne() throws Exception {
        Pool pool = full(RejectHandler.discard());
        ThreadPoolExecutor executor = (ThreadPoolExecutor) pool;
        RejectedExecutionHandler inner = executor.getRejectedExecutionHandler();
        executor.setRejectedExecutionHandler((task, same) -> inner.rejectedExecution(task, same));

        assertTrue(pool.submit(NOTHING).isCancelled());

        assertEquals(
                List.of(1L, 0L), List.of(pool.stats().discarded(), pool.stats().forwarded()));
    }
}

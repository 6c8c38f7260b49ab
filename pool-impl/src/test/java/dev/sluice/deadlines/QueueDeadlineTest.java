package dev.sluice.deadlines;

import static dev.sluice.api.DeadlineException.Kind.QUEUE;
import static dev.sluice.support.Fixture.HOUR;
import static dev.sluice.support.Fixture.MINUTE;
import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.assertPassed;
import static dev.sluice.support.Fixture.assertTerminates;
import static dev.sluice.support.Fixture.awaitCollected;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.failureOf;
import static dev.sluice.support.Fixture.inBackground;
import static dev.sluice.support.Fixture.resultOf;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.ListenableFuture;
import dev.sluice.api.Completions;
import dev.sluice.api.DeadlineException;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.Priority;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.ScheduledPool;
import dev.sluice.api.TaskGroup;
import dev.sluice.support.CapturedLog;
import dev.sluice.support.ClockProbe;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import dev.sluice.support.QueueKind;
import dev.sluice.support.RecordingThreads;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The limit on time in the queue. */
@SuppressWarnings("FutureReturnValueIgnored")
class QueueDeadlineTest {

    private static final String THREAD = "p-deadlines";
    private static final Deadlines LIMIT = Deadlines.inQueue(MINUTE);

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final ClockProbe clock = fixture.clock();
    private final RecordingThreads threads = fixture.threads();
    private final CapturedLog log = fixture.captureLog();
    private final AtomicInteger runs = new AtomicInteger();
    private final Callable<Integer> task = runs::incrementAndGet;

    /** The deadline thread fails a future first and counts it second, and {@code awaitIdle} does not wait for it. */
    private static void awaitExpired(Lane executor, long tasks) {
        eventually().until(() -> executor.stats().expired() >= tasks);
        assertEquals(tasks, executor.stats().expired());
    }

    private Pool limited() {
        return fixture.pool(builder -> builder.deadlines(LIMIT));
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.support.QueueKind#buffering")
    void staleTaskExpiresUnrunAndLeavesTheQueue(QueueKind kind) throws Exception {
        Pool pool = fixture.pool(builder -> builder.queue(kind.create(1, clock)).deadlines(LIMIT));
        Gate gate = fixture.occupy(pool, 1);
        Future<?> stale = pool.submit(task);
        clock.advance(MINUTE);

        assertMentions(assertPassed(QUEUE, stale), "Pool \"p\"", "queue deadline of PT1M");
        assertFalse(stale.isCancelled() || stale.cancel(true));
        awaitExpired(pool, 1);
        assertTrue(pool.tryExecute(NOTHING));
        gate.open();
        awaitIdle(pool);
        assertEquals(0, runs.get());
        assertEquals(3, pool.stats().submitted());
    }

    @Test
    void everyFutureOfThePoolsOwnExpires() throws Exception {
        Pool pool = limited();
        fixture.occupy(pool, 1);
        Completions loop = pool.completions(1, NOTHING);
        List<Throwable> handled = new ArrayList<>();
        List<Future<?>> futures = List.of(
                pool.submit(task),
                pool.submit(NOTHING),
                pool.submit(NOTHING, 1),
                pool.supplyAsync(runs::incrementAndGet),
                pool.runAsync(NOTHING),
                pool.submitWithin(Deadlines.running(HOUR), task),
                pool.supplyWithin(Deadlines.none(), runs::incrementAndGet),
                loop.post(task, (result, failure) -> handled.add(failure)));
        Future<List<Future<Integer>>> all = inBackground(() -> pool.invokeAll(List.of(task)));
        Future<Integer> any = inBackground(() -> pool.invokeAny(List.of(task)));
        eventually().until(() -> pool.stats().queued() == 10);
        clock.advance(MINUTE);

        futures.forEach(future -> assertPassed(QUEUE, future));
        assertPassed(QUEUE, resultOf(all).get(0));
        assertInstanceOf(DeadlineException.class, failureOf(any).getCause());
        eventually().until(() -> loop.drain() == 1);
        assertInstanceOf(DeadlineException.class, handled.get(0));
    }

    @Test
    void plainRunnablesAndForeignFuturesNeverExpire() throws Exception {
        Pool pool = limited();
        Gate gate = fixture.occupy(pool, 1);
        pool.execute(runs::incrementAndGet);
        pool.tryExecute(runs::incrementAndGet);
        Future<Integer> foreign = CompletableFuture.supplyAsync(runs::incrementAndGet, pool);
        assertEquals(0, threads.alive(THREAD));
        clock.advance(HOUR);
        gate.open();

        assertEquals(3, resultOf(foreign));
    }

    @Test
    void taskThatStartsInTimeMayRunForAnyTime() throws Exception {
        Pool pool = limited();
        Gate first = fixture.occupy(pool, 1);
        Gate second = fixture.gate();
        Future<?> future = pool.submit(second);
        clock.advance(MINUTE.minusNanos(1));
        first.open();
        second.awaitArrivals(1);
        clock.advance(HOUR);
        fixture.advanceUntilExit(THREAD);
        second.open();

        resultOf(future);
        assertEquals(0, second.interrupts());
    }

    @Test
    void limitOfATaskReplacesThatOfItsPool() throws Exception {
        Pool pool = limited();
        Gate gate = fixture.occupy(pool, 1);
        Future<Integer> patient = pool.submitWithin(Deadlines.inQueue(ChronoUnit.FOREVER.getDuration()), task);
        Future<?> usual = pool.submit(task);
        Future<?> hasty = pool.supplyWithin(Deadlines.inQueue(Duration.ofSeconds(1)), runs::incrementAndGet);
        clock.advance(Duration.ofSeconds(1));

        assertPassed(QUEUE, hasty);
        assertFalse(usual.isDone());
        clock.advance(HOUR);
        assertPassed(QUEUE, usual);
        gate.open();
        assertEquals(1, resultOf(patient));
    }

    @Test
    void reconfiguringLimitsOnlyLaterTasks() throws Exception {
        Pool pool = fixture.pool(builder -> builder);
        Gate gate = fixture.occupy(pool, 1);
        Future<Integer> before = pool.submit(task);
        pool.reconfigure(settings -> settings.deadlines(LIMIT));
        Future<Integer> during = pool.submit(task);
        pool.reconfigure(settings -> settings.deadlines(Deadlines.none()));
        Future<Integer> after = pool.submit(task);
        clock.advance(HOUR);
        gate.open();

        assertPassed(QUEUE, during);
        assertEquals(List.of(1, 2), List.of(resultOf(before), resultOf(after)));
    }

    @Test
    void tasksExpireInLanesAndPriorities() throws Exception {
        Pool pool = fixture.pool(builder -> builder.priorities().deadlines(LIMIT));
        fixture.occupy(pool, 1);
        Lane lane = pool.lane("reports", settings -> {});
        Future<?> inLane = lane.submit(task);
        Future<?> inPriority = pool.priority(Priority.LOW).submit(task);
        clock.advance(MINUTE);

        assertMentions(assertPassed(QUEUE, inLane), "p/reports");
        assertPassed(QUEUE, inPriority);
        lane.close();
        awaitExpired(lane, 1);
        awaitExpired(pool, 2);
    }

    @Test
    void keyedTasksAndTimersNeverExpire() throws Exception {
        ScheduledPool pool = fixture.scheduled(builder -> builder.deadlines(LIMIT));
        Gate gate = fixture.occupy(pool, 1);
        Future<?> keyed = pool.keyed("accounts", settings -> {}).submit("a", task);
        Future<?> timer = pool.schedule(task, MINUTE);
        clock.advance(HOUR);
        gate.open();

        resultOf(keyed);
        resultOf(timer);
        assertEquals(2, runs.get());
    }

    @Test
    void expiryFailsAGroup() throws Exception {
        Pool pool = limited();
        fixture.occupy(pool, 1);
        TaskGroup group = pool.group(2);
        group.fork(task::call);
        clock.advance(MINUTE);

        assertInstanceOf(
                DeadlineException.class,
                assertThrows(ExecutionException.class, group::join).getCause());
    }

    @Test
    void tasksExpireWhileThePoolIsPausedOrDraining() throws Exception {
        Pool paused = limited();
        paused.pause();
        Future<?> held = paused.submit(task);
        Pool draining = limited();
        Gate gate = fixture.occupy(draining, 1);
        Future<?> last = draining.submit(task);
        draining.shutdown();
        clock.advance(MINUTE);

        assertPassed(QUEUE, held);
        assertPassed(QUEUE, last);
        gate.open();
        assertTerminates(draining);
        assertEquals(1, draining.stats().expired());
    }

    @Test
    void slowCallbackDelaysNoOtherExpiry() throws Exception {
        ScheduledPool pool = fixture.scheduled(builder -> builder.deadlines(LIMIT));
        Gate worker = fixture.occupy(pool, 1);
        Gate callback = fixture.gate();
        CompletableFuture<String> calledOn = new CompletableFuture<>();
        ListenableFuture<?> first = pool.submit(task);
        first.addListener(
                () -> {
                    calledOn.complete(Thread.currentThread().getName());
                    callback.run();
                },
                Runnable::run);
        Future<?> second = pool.submit(task);
        Future<?> timer = pool.schedule(NOTHING, MINUTE);
        clock.advance(MINUTE);

        assertEquals("p-callbacks", resultOf(calledOn));
        assertPassed(QUEUE, second);
        worker.open();
        resultOf(timer);
        awaitIdle(pool);
        awaitExpired(pool, 2);
        assertEquals(0, runs.get());
    }

    @Test
    void aBlockedSubmitterIsReleasedWhenItsTaskExpires() throws Exception {
        Pool pool = fixture.pool(builder ->
                builder.queueCapacity(0).onReject(RejectHandler.block()).deadlines(LIMIT));
        fixture.occupy(pool, 1);
        Future<Future<Integer>> blocked = inBackground(() -> pool.submit(task));
        eventually().until(() -> pool.stats().blockedSubmitters() == 1);
        clock.advance(HOUR);

        assertPassed(QUEUE, resultOf(blocked));
        awaitExpired(pool, 1);
        assertEquals(0, pool.stats().rejected());
    }

    @Test
    void taskThatIsForwardedToAnotherPoolExpiresThereOnce() throws Exception {
        Pool overflow = fixture.pool(builder -> builder);
        Pool pool = fixture.pool(builder ->
                builder.queueCapacity(0).deadlines(LIMIT).onReject(rejection -> rejection.forwardTo(overflow)));
        fixture.occupy(pool, 1);
        Gate gate = fixture.occupy(overflow, 1);
        Future<?> first = pool.submit(task);
        Future<?> second = pool.submit(task);
        clock.advance(MINUTE);

        assertPassed(QUEUE, first);
        assertPassed(QUEUE, second);
        fixture.advanceUntilExit(THREAD);
        gate.open();
        awaitIdle(overflow);
        assertEquals(
                List.of(2L, 0L), List.of(pool.stats().forwarded(), pool.stats().expired()));
        assertEquals(2, overflow.stats().expired());
    }

    @Test
    void rejectedOrDiscardedTaskLeavesNoAlarm() throws Exception {
        Pool pool = fixture.pool(builder -> builder.queueCapacity(0).deadlines(LIMIT.withRun(HOUR)));
        pool.pause();
        assertThrows(RejectedExecutionException.class, () -> pool.submit(task));
        pool.reconfigure(settings -> settings.onReject(RejectHandler.discard()));

        assertTrue(pool.submit(task).isCancelled());
        assertEquals(0, threads.alive(THREAD));
    }

    @Test
    void taskThatHasEndedIsNotKeptUntilItsDeadline() throws Exception {
        Pool pool = fixture.pool(builder -> builder.deadlines(LIMIT.withRun(HOUR)));
        Gate gate = fixture.occupy(pool, 1);
        WeakReference<Future<?>> cancelled = new WeakReference<>(pool.submit(task));
        WeakReference<Future<?>> completed = new WeakReference<>(pool.submit(task));
        cancelled.get().cancel(false);
        gate.open();

        awaitCollected(cancelled);
        awaitCollected(completed);
    }

    @Test
    void workThatIsHandedBackHasNoDeadline() throws Exception {
        Pool pool = limited();
        fixture.occupy(pool, 1);
        pool.submit(task);
        List<Runnable> unrun = pool.shutdownNow();
        assertTerminates(pool);
        clock.advance(HOUR);
        unrun.forEach(Runnable::run);

        assertEquals(1, runs.get());
        assertEquals(List.of(), threads.alive());
    }

    @Test
    void withNoDeadlineThreadAWorkerExpiresTheTask() throws Exception {
        Pool pool = limited();
        Gate gate = fixture.occupy(pool, 1);
        threads.setOutOfThreads(true);
        Future<?> stale = pool.submit(task);
        clock.advance(MINUTE);
        gate.open();

        assertPassed(QUEUE, stale);
        assertEquals(
                "Pool \"p\": could not start the deadline thread",
                log.messages().get(0));
    }

    @Test
    void anExpiryThatNobodyWaitsForIsLoggedOnceAMinute() throws Exception {
        Pool pool = limited();
        fixture.occupy(pool, 1);
        ListenableFuture<?> heard = pool.submit(task);
        heard.addListener(NOTHING, Runnable::run);
        clock.advance(MINUTE);
        awaitExpired(pool, 1);
        assertEquals(List.of(), log.messages());

        pool.submit(task);
        pool.supplyAsync(() -> 1);
        clock.advance(MINUTE);
        eventually().until(() -> pool.stats().expired() == 3 && !log.messages().isEmpty());
        assertEquals(1, log.messages().size());
        assertTrue(log.messages().get(0).contains("nobody is waiting"));
    }

    @Test
    void tasksThatStartSoonNeverGetAnAlarm() throws Exception {
        Pool pool = limited();
        Gate gate = fixture.occupy(pool, 1);
        Lane lane = pool.lane("lane", settings -> {});
        List<Future<Integer>> futures = List.of(pool.submit(task), lane.submit(task));
        gate.open();
        for (Future<Integer> future : futures) {
            resultOf(future);
        }

        fixture.advanceUntilExit("p-expiry");
        assertTrue(threads.threads.stream().noneMatch(thread -> thread.getName().equals(THREAD)));
    }

    @Test
    void tasksThatArriveBetweenSweepsExpireAtTheirOwnTimes() throws Exception {
        Pool pool = limited();
        fixture.occupy(pool, 1);
        List<Future<Integer>> futures = new ArrayList<>();
        for (int i = 0; i < 3_000; i++) { // Several segments of the queue.
            futures.add(pool.submit(task));
            if (i % 100 == 99) {
                clock.advance(Duration.ofSeconds(1));
            }
        }
        clock.advance(MINUTE.minusSeconds(16));

        awaitExpired(pool, 1_500);
        assertFalse(futures.get(1_500).isDone());
        clock.advance(MINUTE);
        futures.forEach(future -> assertPassed(QUEUE, future));
    }

    @Test
    void burstThatTakesSeveralTurnsToSweepExpiresWhole() throws Exception {
        Pool pool = fixture.pool(builder -> builder.deadlines(LIMIT).queueCapacity(10_000));
        fixture.occupy(pool, 1);
        for (int i = 0; i < 10_000; i++) {
            pool.submit(task);
        }
        clock.advance(MINUTE);

        awaitExpired(pool, 10_000);
    }

    @Test
    void futureThatIsTakenOutOfTheQueueBeforeItsSweepStillExpires() throws Exception {
        Pool pool = limited();
        fixture.occupy(pool, 1);
        List<Future<Integer>> futures = List.of(pool.submit(task), pool.submit(task), pool.submit(task));
        BlockingQueue<Runnable> queue = ((ThreadPoolExecutor) pool).getQueue();
        queue.poll();
        queue.removeIf(queued -> queued == futures.get(1));
        Iterator<Runnable> rest = queue.iterator();
        rest.next();
        rest.remove();
        clock.advance(MINUTE);

        futures.forEach(future -> assertPassed(QUEUE, future));
    }

    @Test
    void limitOfInvokeAllCountsFromTheCall() throws Exception {
        Pool pool = fixture.pool(
                builder -> builder.deadlines(LIMIT).queueCapacity(0).onReject(RejectHandler.callerRuns()));
        fixture.occupy(pool, 1);
        Callable<Integer> slow = () -> {
            clock.advance(MINUTE);
            return 0;
        };

        assertPassed(QUEUE, pool.invokeAll(List.of(slow, task)).get(1));
    }
}

package dev.sluice.reentrancy;

import static com.google.common.util.concurrent.Uninterruptibles.awaitUninterruptibly;
import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.PATIENCE;
import static dev.sluice.support.Fixture.eventually;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Throwables;
import dev.sluice.Sluice;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.DeadlineException;
import dev.sluice.api.Deadlines;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolState;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.ScheduledPool;
import dev.sluice.reentrancy.Action.Kind;
import dev.sluice.reentrancy.Place.Trait;
import java.time.Duration;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * One action at one place, on a pool of its own. A caller thread runs the place's set-up, and a checker thread requires
 * that the pool goes on working. Neither has a time limit: {@link #failure} says at which step a trial has hung.
 */
final class Trial {

    static final int THREADS = 3;
    static final int CAPACITY = 8;
    static final String KEY = "key";

    final CountDownLatch unblocked = new CountDownLatch(1);
    volatile Pool pool;
    volatile Lane lane;
    volatile KeyedExecutor<Object> keyed;

    /** Set before the pool is opened. */
    RejectHandler onReject = RejectHandler.abort();

    AfterFailure afterFailure = AfterFailure.CONTINUE;

    private final Place place;
    private final Action action;
    private final Thread caller = daemon(this::setUp);
    private final Thread checker = daemon(this::checkAndReport);
    private final long deadline = System.nanoTime() + PATIENCE.toNanos();
    private final AtomicBoolean armed = new AtomicBoolean();
    private final CountDownLatch tasksReleased = new CountDownLatch(1);
    private final Queue<Future<?>> futures = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<Thread> actor = new CompletableFuture<>();
    private final CompletableFuture<Void> acted = new CompletableFuture<>();
    private final CompletableFuture<Void> setUpDone = new CompletableFuture<>();
    private final CompletableFuture<Void> checked = new CompletableFuture<>();
    private volatile String step = "the place is reached";

    Trial(Place place, Action action) {
        this.place = place;
        this.action = action;
    }

    static Thread daemon(Runnable body) {
        Thread thread = new Thread(body);
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler((self, thrown) -> {}); // Many trials throw on purpose.
        return thread;
    }

    Place place() {
        return place;
    }

    Action action() {
        return action;
    }

    void start(Runnable whenOver) {
        checked.whenComplete((result, thrown) -> whenOver.run());
        caller.start();
        checker.start();
    }

    /** Waits for the trial, and says what went wrong. */
    Optional<String> failure() throws InterruptedException {
        try {
            checked.get(deadline - System.nanoTime(), NANOSECONDS);
            return Optional.empty();
        } catch (ExecutionException e) {
            Throwable cause = Throwables.getRootCause(e);
            return Optional.of("failed before " + step + ": " + cause + frames(cause.getStackTrace()));
        } catch (TimeoutException e) {
            Thread stuck = !actor.isDone() || (acted.isDone() && !setUpDone.isDone())
                    ? caller
                    : acted.isDone() || action.blocks() ? checker : actor.join();
            return Optional.of("hung before " + step + frames(stuck.getStackTrace()));
        } finally {
            abandonIfFailed();
        }
    }

    private static String frames(StackTraceElement[] stack) {
        return Stream.of(stack)
                .filter(frame -> frame.getClassName().startsWith("dev.sluice"))
                .filter(frame -> !frame.getClassName().startsWith(Trial.class.getPackageName()))
                .limit(6)
                .map(frame -> "\n      at " + frame)
                .collect(joining());
    }

    private void abandonIfFailed() {
        if (!checked.isDone() || checked.isCompletedExceptionally()) {
            unblocked.countDown();
            tasksReleased.countDown();
            checker.interrupt();
            daemon(() -> pool.shutdownNow()).start();
        }
    }

    // For the set-ups.

    Sluice.Builder builder() {
        return Sluice.builder("trial")
                .threads(THREADS)
                .spinning(false)
                .threadFactory(Trial::daemon)
                .onReject(onReject);
    }

    void open() {
        open(builder -> {});
    }

    void open(Consumer<Sluice.Builder> change) {
        Sluice.Builder builder = builder().queueCapacity(CAPACITY).cancelTimersOnShutdown();
        change.accept(builder);
        adopt(builder.buildScheduled());
    }

    void adopt(Pool opened) {
        pool = opened;
        lane = opened.lane("lane", settings -> settings.queueCapacity(CAPACITY).onReject(onReject));
        keyed = opened.keyed(
                "keyed",
                settings -> settings.capacity(CAPACITY).onReject(onReject).afterFailure(afterFailure));
    }

    ScheduledPool timers() {
        return (ScheduledPool) pool;
    }

    /** Requires that {@code future} ends. */
    <F extends Future<?>> F track(F future) {
        futures.add(future);
        return future;
    }

    /** Keeps this thread until the action begins, through any interrupt. */
    void hold() {
        awaitUninterruptibly(tasksReleased);
    }

    /** Has this many workers {@link #hold}. */
    void occupy(int workers) {
        Semaphore started = new Semaphore(0);
        for (int i = 0; i < workers; i++) {
            pool.execute(() -> {
                started.release();
                hold();
            });
        }
        started.acquireUninterruptibly(workers);
    }

    /** From now on, the first call of {@link #act} takes effect. */
    void arm() {
        armed.set(true);
    }

    /** The users' code. */
    void act() {
        if (!armed.compareAndSet(true, false)) {
            return;
        }
        if (!(action.kind() == Kind.CLOSE_POOL && place.is(Trait.CALLBACK))) {
            tasksReleased.countDown(); // Any other call may wait for the tasks that are held.
        }
        actor.complete(Thread.currentThread());
        try {
            action.body().accept(this);
        } catch (AssertionError e) {
            acted.completeExceptionally(e);
        } finally {
            acted.complete(null);
            tasksReleased.countDown();
        }
    }

    private void setUp() {
        try {
            place.setUp().run(this);
        } catch (Throwable thrown) {
            // The action may have thrown at the caller, or shut down what the caller was about to use.
            boolean expected = thrown instanceof RejectedExecutionException
                    || Throwables.getRootCause(thrown) instanceof Action.Planted;
            if (!actor.isDone() || !expected) {
                actor.completeExceptionally(thrown);
                setUpDone.completeExceptionally(thrown);
            }
        } finally {
            setUpDone.complete(null);
        }
    }

    // The checks.

    private void checkAndReport() {
        try {
            check();
            checked.complete(null);
        } catch (Throwable thrown) {
            checked.completeExceptionally(thrown);
        }
    }

    private void check() throws Exception {
        boolean onCaller = actor.get() == caller;
        if (action.blocks()) {
            checkWhileBlocked(onCaller);
            unblocked.countDown();
        }
        step = "the call returns";
        acted.get();
        pool.resume();
        step = "the caller returns";
        setUpDone.get();
        checkTasksRun("afterwards", KEY);
        checkTimersFire("afterwards");
        checkDeadlinesFire("afterwards");
        step = "the pool terminates";
        pool.shutdown();
        assertTrue(pool.awaitTermination(1, DAYS));
        step = "the lane and the keyed executor terminate";
        assertTrue(lane == null || (lane.awaitTermination(1, DAYS) && keyed.awaitTermination(1, DAYS)));
        step = "every future ends";
        for (Future<?> future : futures) {
            awaitEnd(future);
        }
    }

    private void checkWhileBlocked(boolean onCaller) throws Exception {
        if (action.kind() != Kind.BLOCK) {
            step = "the shutdown returns, while it blocks";
            if (action.kind() == Kind.BLOCK_THROUGH_SHUTDOWN) {
                pool.shutdown();
            } else {
                pool.shutdownNow();
            }
            if (onCaller && !place.is(Trait.HOLDS_TERMINATION) && !place.is(Trait.MAKES_THREAD)) {
                step = "the pool terminates, while it blocks";
                assertTrue(pool.awaitTermination(1, DAYS));
            }
        } else if (!place.is(Trait.INSIDE_JDK_QUEUE)) {
            checkTasksRun("while it blocks", "another key");
            if (!place.is(Trait.HOLDS_TIMERS)) {
                checkTimersFire("while it blocks");
            }
            if (!place.is(Trait.HOLDS_DEADLINES)) {
                checkDeadlinesFire("while it blocks");
            }
            step = "stats, dump, reconfigure and cancelQueued return, while it blocks";
            pool.stats();
            pool.dump();
            pool.reconfigure(settings -> settings.threads(THREADS + 1));
            pool.cancelQueued(task -> false);
        }
    }

    private void checkTasksRun(String when, String key) throws Exception {
        if (pool.state() != PoolState.RUNNING) {
            return;
        }
        step = "a task runs, " + when;
        onceThereIsRoom(() -> pool.submit(NOTHING)).get();
        if (lane != null && lane.state() == PoolState.RUNNING) {
            step = "a lane's task runs, " + when;
            onceThereIsRoom(() -> lane.submit(NOTHING)).get();
        }
        if (keyed != null && keyed.state() == PoolState.RUNNING) {
            step = "a keyed task runs, " + when;
            onceThereIsRoom(() -> keyed.submit(key, () -> 1)).get();
        }
    }

    private void checkTimersFire(String when) throws Exception {
        if (pool.state() == PoolState.RUNNING && pool instanceof ScheduledPool timers) {
            step = "a timer fires, " + when;
            timers.schedule(NOTHING, 1, MILLISECONDS).get();
        }
    }

    private void checkDeadlinesFire(String when) {
        if (pool.state() == PoolState.RUNNING) {
            step = "a deadline fires, " + when;
            Future<?> endless = onceThereIsRoom(() -> pool.submitWithin(
                    Deadlines.running(Duration.ofMillis(1)), () -> new CountDownLatch(1).await(1, DAYS)));
            assertInstanceOf(
                    DeadlineException.class,
                    assertThrows(ExecutionException.class, endless::get).getCause());
        }
    }

    /** Some set-ups leave a full queue, which is still draining. */
    private static Future<?> onceThereIsRoom(Supplier<Future<?>> submit) {
        try {
            return submit.get();
        } catch (RejectedExecutionException e) {
            return eventually()
                    .ignoreException(RejectedExecutionException.class)
                    .until(submit::get, future -> true);
        }
    }

    private static void awaitEnd(Future<?> future) throws InterruptedException {
        try {
            future.get();
        } catch (ExecutionException | CancellationException e) {
            // Any ending will do.
        }
    }
}

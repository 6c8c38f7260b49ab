package dev.sluice.model;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.Internals;
import dev.sluice.Sluice;
import dev.sluice.SluiceQueue;
import dev.sluice.api.Limiter;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.api.ScheduledPool;
import dev.sluice.api.internal.LimiterSettingsImpl;
import dev.sluice.internal.limiter.LimiterImpl;
import dev.sluice.internal.queue.SegmentedQueue;
import dev.sluice.internal.time.AlarmScheduler;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.wait.AdaptiveSpinner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.function.UnaryOperator;

/** The threads, queues and pool of one interleaving, all on one {@link ModelPlatform}. */
final class ModelRun {

    /**
     * Methods that race with nothing. The checker takes what they make for shared. Otherwise it would have to see an
     * object being published, which it cannot through a lambda, before it switched threads at that object's fields.
     */
    static final String[] UNCHECKED_METHODS = {
        "pool",
        "scheduledPool",
        "forwardingTo",
        "limiter",
        "queue",
        "slots",
        "alarmsWithoutThread",
        "flag",
        "stats",
        "register",
        "threadAt",
        "assertEnded"
    };

    private static final int SEGMENT = 4;

    interface Body {
        void run() throws Exception;
    }

    /** A one-way switch for one waiting thread. */
    final class Flag {
        private volatile boolean raised;
        private volatile Thread waiter;

        void raise() {
            raised = true;
            Thread waiting = waiter;
            if (waiting != null) {
                platform.unpark(waiting);
            }
        }

        /** Ignores interrupts, and leaves them pending. */
        void await() {
            waiter = Thread.currentThread();
            boolean interrupted = false;
            while (!raised) {
                platform.park(this, Platform.FOREVER);
                interrupted |= Thread.interrupted();
            }
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** A thread whose failure fails the test. */
    private final class BodyThread extends Thread {
        private final Body body;

        BodyThread(Body body) {
            this.body = body;
        }

        @Override
        public void run() {
            try {
                body.run();
            } catch (Exception | AssertionError thrown) { // Other errors are the checker's way to end a thread.
                failure = thrown;
            }
        }

        @Override
        public void interrupt() {
            published = this; // The checker switches threads only before a shared access, so this makes one.
            super.interrupt();
        }
    }

    private final ModelPlatform platform = new ModelPlatform();
    private final List<Thread> forks = new ArrayList<>();
    private final List<Thread> workers = new ArrayList<>();
    private volatile Throwable failure;
    private Pool pool;

    @SuppressWarnings("UnusedVariable") // Written only for the checker to see.
    private volatile Object published;

    <E> SluiceQueue<E> queue(int capacity) {
        return Internals.queue(capacity, SEGMENT, platform);
    }

    SegmentedQueue<Runnable> slots() {
        return new SegmentedQueue<>(SEGMENT, SEGMENT, platform);
    }

    /** The script fires the alarms itself. */
    AlarmScheduler alarmsWithoutThread() {
        AlarmScheduler alarms = new AlarmScheduler("alarms", Thread::new, () -> {}, new AdaptiveSpinner(platform));
        alarms.close();
        return alarms;
    }

    Limiter limiter(int threads) {
        LimiterSettingsImpl settings = new LimiterSettingsImpl();
        settings.threads(threads);
        return new LimiterImpl("model", settings.build(), platform);
    }

    /** Builds the pool. Once the script is over it is shut down, and must terminate. */
    Pool pool(UnaryOperator<Sluice.Builder> settings) {
        pool = builder(settings).build();
        return pool;
    }

    ScheduledPool scheduledPool(UnaryOperator<Sluice.Builder> settings) {
        ScheduledPool scheduled = builder(settings).buildScheduled();
        pool = scheduled;
        return scheduled;
    }

    private Sluice.Builder builder(UnaryOperator<Sluice.Builder> settings) {
        return Internals.setPlatform(settings.apply(Sluice.builder("model")), platform, SEGMENT)
                .threadFactory(worker -> register(workers, new BodyThread(worker::run)));
    }

    /** A pool that only makes futures: it has been shut down, and passes each task on to {@code executor}. */
    Pool forwardingTo(Executor executor) {
        pool(builder -> builder.threads(1)
                .onReject(rejection -> rejection.forwardTo(task -> {
                    published = task;
                    executor.execute(task);
                })));
        pool.shutdown();
        return pool;
    }

    /** Has the pool run one task, and waits until its worker parks. */
    void startIdleWorker() throws Exception {
        untilParked(() -> pool.tryExecute(() -> {}));
    }

    void awaitInterrupt() {
        while (!Thread.interrupted()) {
            platform.park(this, Platform.FOREVER);
        }
    }

    void moveToStripe(int stripe) {
        platform.moveToStripe(stripe);
    }

    Flag flag() {
        return new Flag();
    }

    /** Does {@code step} without being preempted. */
    <T> T withoutPreemption(Callable<T> step) throws Exception {
        return step.call();
    }

    /** Does {@code step} without being preempted, and waits until one more thread is parked. */
    <T> T untilParked(Callable<T> step) throws Exception {
        long before = platform.parkedThreads();
        T result = step.call();
        platform.awaitParked(before + 1);
        return result;
    }

    void awaitParked(int count) {
        platform.awaitParked(count);
    }

    void forkParked(Body body) throws Exception {
        untilParked(() -> fork(body));
    }

    void elapse(Duration time) {
        platform.elapse(time);
    }

    Thread fork(Body body) {
        Thread thread = register(forks, new BodyThread(body));
        thread.start();
        return thread;
    }

    void joinForks() throws InterruptedException {
        join(forks);
    }

    /** Waits for a pool that has been shut down to end by itself, and returns its final counts. */
    PoolStats awaitEnd() throws InterruptedException {
        joinForks();
        join(workers);
        assertEnded();
        return stats();
    }

    PoolStats stats() {
        return pool.stats();
    }

    void finish() throws InterruptedException {
        joinForks();
        if (pool != null) {
            if (!pool.isShutdown()) { // A second call could make up for a wake-up that the first one lost.
                pool.shutdown();
            }
            awaitEnd();
        }
    }

    private void assertEnded() {
        // The checker's join returns a moment before the thread is dead, and termination waits for that too.
        workers.forEach(Uninterruptibles::joinUninterruptibly);
        assertEquals(PoolState.TERMINATED, pool.state());
    }

    /** By index, since a thread that is being waited for may start another. */
    private void join(List<Thread> threads) throws InterruptedException {
        for (int i = 0; threadAt(threads, i) != null; i++) {
            // Its maker has been joined, so a thread that is still new was made in vain.
            if (threadAt(threads, i).getState() != Thread.State.NEW) {
                threadAt(threads, i).join();
            }
        }
        if (failure != null) {
            throw new AssertionError("a thread failed", failure);
        }
    }

    private Thread threadAt(List<Thread> threads, int index) {
        return index < threads.size() ? threads.get(index) : null;
    }

    private Thread register(List<Thread> threads, Thread thread) {
        threads.add(thread);
        return thread;
    }
}

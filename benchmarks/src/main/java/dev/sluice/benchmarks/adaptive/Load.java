package dev.sluice.benchmarks.adaptive;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;

/**
 * A closed loop that keeps a fixed number of tasks outstanding. Each task submits the next, because a submitting thread
 * would be starved by a large pool of busy ones, and the backlog would run dry.
 */
final class Load implements AutoCloseable {

    static final int OUTSTANDING = 2_000;

    private static final int SAMPLE_MILLIS = 20;
    private static final int DRAIN_SECONDS = 60;
    private static final OperatingSystemMXBean SYSTEM =
            ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

    private final Executor pool;
    private final AtomicInteger running = new AtomicInteger();
    private final LongAdder succeeded = new LongAdder();
    private final CountDownLatch drained = new CountDownLatch(OUTSTANDING);
    private volatile Phase phase;
    private volatile boolean closed;

    private Load(Executor pool, Phase first) {
        this.pool = pool;
        phase = first;
    }

    static Load start(Executor pool, Phase first) {
        Load load = new Load(pool, first);
        for (int i = 0; i < OUTSTANDING; i++) {
            pool.execute(load::runTask);
        }
        return load;
    }

    /** Tasks that start from now on, those that are queued included, do this phase's work. */
    void enter(Phase next) {
        phase = next;
    }

    Phase phase() {
        return phase;
    }

    int running() {
        return running.get();
    }

    /** How many tasks have succeeded within the phase that they started in. */
    long succeeded() {
        return succeeded.sum();
    }

    /** Lets the pool settle, and then watches it. */
    Measurement measure(Duration settle, Duration length) throws InterruptedException {
        Thread.sleep(settle.toMillis());
        long cpuBefore = SYSTEM.getProcessCpuTime();
        long succeededBefore = succeeded();
        long start = System.nanoTime();
        long now = start;
        double taskNanos = 0;
        while (now - start < length.toNanos()) {
            Thread.sleep(SAMPLE_MILLIS);
            long previous = now;
            now = System.nanoTime();
            taskNanos += (double) running() * (now - previous);
        }
        double nanos = (double) (now - start);
        return new Measurement(
                (succeeded() - succeededBefore) * 1e9 / nanos,
                taskNanos / nanos,
                (SYSTEM.getProcessCpuTime() - cpuBefore) / nanos);
    }

    /** Waits for the running tasks. Those that are queued end without doing any work. */
    @Override
    public void close() {
        closed = true;
        checkState(
                Uninterruptibles.awaitUninterruptibly(drained, DRAIN_SECONDS, SECONDS),
                "%s tasks had not finished %s s after the load stopped",
                drained.getCount(),
                DRAIN_SECONDS);
    }

    private void runTask() {
        if (closed) {
            drained.countDown();
            return;
        }
        Phase own = phase;
        running.incrementAndGet();
        try {
            own.work().run();
            if (own.kind() == phase.kind()) {
                succeeded.increment();
            }
        } catch (Exception e) {
            throw new IllegalStateException("A task of the phase " + own.kind().id() + " failed", e);
        } finally {
            running.decrementAndGet();
            pool.execute(this::runTask);
        }
    }
}

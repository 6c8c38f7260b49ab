package dev.sluice.benchmarks.kafka;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The handler of every contender. It sleeps, checks each key's order, and times the run. Its state is by key, since a counter
 * that all threads shared would be much of the cost of an empty record.
 */
final class Handler {

    private static final Duration START_TIMEOUT = Duration.ofSeconds(30);
    private static final OperatingSystemMXBean SYSTEM =
            ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

    private record Moment(long nanos, long cpuNanos) {
        static Moment now() {
            return new Moment(System.nanoTime(), SYSTEM.getProcessCpuTime());
        }
    }

    /** Twice the number of the key's finished records, plus one while a record is running. */
    private final AtomicIntegerArray steps = new AtomicIntegerArray(Keys.COUNT);

    private final AtomicLongArray sleptNanos = new AtomicLongArray(Keys.COUNT);
    private final AtomicInteger unfinishedKeys;
    private final CompletableFuture<Moment> start = new CompletableFuture<>();
    private final CompletableFuture<Moment> end = new CompletableFuture<>();

    Handler(int keys) {
        unfinishedKeys = new AtomicInteger(keys);
    }

    void handle(byte[] value) {
        if (end.isDone()) {
            return; // This lets a contender that was cut short close quickly.
        }
        if (!start.isDone()) {
            start.complete(Moment.now());
        }
        Job job = Job.decode(value);
        int due = 2 * job.sequence();
        int found = steps.compareAndExchange(job.key(), due, due + 1);
        if (found != due) {
            fail(new IllegalStateException("%s broke its key's order: %d had finished, and %d was running"
                    .formatted(job, found / 2, found % 2)));
            return;
        }
        if (job.micros() > 0) {
            sleptNanos.addAndGet(job.key(), sleep(1_000L * job.micros()));
        }
        steps.setRelease(job.key(), due + 2);
        if (job.last() && unfinishedKeys.decrementAndGet() == 0) {
            end.complete(Moment.now());
        }
    }

    /** Returns the time that it really took. It loops, since a pool may have left the thread a permit. */
    private static long sleep(long nanos) {
        long began = System.nanoTime();
        long slept = 0;
        while (slept < nanos) {
            LockSupport.parkNanos(nanos - slept);
            slept = System.nanoTime() - began;
        }
        return slept;
    }

    /** Ends the run with no score. */
    void fail(Throwable cause) {
        start.completeExceptionally(cause);
        end.completeExceptionally(cause);
    }

    /** Waits until the last record has ended, or until {@code cutOff} after the first one started. */
    Score await(Duration cutOff) throws InterruptedException, ExecutionException {
        Moment first =
                start.orTimeout(START_TIMEOUT.toSeconds(), TimeUnit.SECONDS).get();
        try {
            end.get(first.nanos() + cutOff.toNanos() - System.nanoTime(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException slow) {
            end.complete(Moment.now());
        }
        Moment last = end.get();
        long[] slept = IntStream.range(0, Keys.COUNT).mapToLong(sleptNanos::get).toArray();
        return new Score(
                IntStream.range(0, Keys.COUNT).map(key -> steps.get(key) / 2).sum(),
                last.nanos() - first.nanos(),
                last.cpuNanos() - first.cpuNanos(),
                new HandlerTime(
                        LongStream.of(slept).sum(), LongStream.of(slept).max().orElseThrow()),
                unfinishedKeys.get() > 0);
    }
}

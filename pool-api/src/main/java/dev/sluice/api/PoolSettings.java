package dev.sluice.api;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The setters shared by a new pool's builder and by {@link Pool#reconfigure}. Each checks its own value at once, with
 * {@link IllegalArgumentException}; rules between settings are checked when they are applied, so order is free.
 *
 * @param <S> the type that the setters return, for chaining
 */
public abstract class PoolSettings<S extends PoolSettings<S>> {

    private static final int DEFAULT_CAPACITY = 65_536;

    private @Nullable Integer coreThreads;
    private @Nullable Integer maxThreads;
    private @Nullable Integer queueCapacity;
    private Duration keepAlive = Duration.ofSeconds(60);
    private boolean coreThreadsTimeOut;
    private Growth growth = Growth.QUEUE_FIRST;
    private RejectHandler rejectHandler = RejectHandler.abort();

    /** Starts from the defaults. */
    protected PoolSettings() {}

    /** Sets both core and max threads. {@link Sizing} has the usual values. */
    public final S threads(int threads) {
        checkArgument(threads >= 1, "threads is %s, but must be at least 1. Sizing has the usual values.", threads);
        coreThreads = threads;
        maxThreads = threads;
        return self();
    }

    /** How many threads stay when idle. They start on demand. By default, one per processor. */
    public final S coreThreads(int threads) {
        checkArgument(
                threads >= 0,
                "coreThreads is %s, but must not be negative. Use 0 for a pool that keeps no idle thread.",
                threads);
        coreThreads = threads;
        return self();
    }

    /** The most threads that the pool may have. By default, one per processor. */
    public final S maxThreads(int threads) {
        checkArgument(
                threads >= 1, "maxThreads is %s, but must be at least 1. Use Integer.MAX_VALUE for no limit.", threads);
        maxThreads = threads;
        return self();
    }

    /** How long a thread above the core size stays idle before it exits. By default, 60 seconds. */
    public final S keepAlive(Duration keepAlive) {
        requireNonNull(keepAlive, "keepAlive is null. Give a duration, such as Duration.ofSeconds(60).");
        checkArgument(
                !keepAlive.isNegative(),
                "keepAlive is %s, but must not be negative. To keep threads for ever, raise coreThreads.",
                keepAlive);
        this.keepAlive = keepAlive;
        return self();
    }

    /** Whether core threads also exit after the keep-alive. By default they do not. */
    public final S coreThreadsTimeOut(boolean timeOut) {
        coreThreadsTimeOut = timeOut;
        return self();
    }

    /** Exactly how many tasks may wait for a thread; 0 means direct hand-off. By default, 65,536. */
    public final S queueCapacity(int capacity) {
        checkArgument(
                capacity >= 0,
                "queueCapacity is %s, but must not be negative. Use 0 for direct hand-off, or unboundedQueue().",
                capacity);
        queueCapacity = capacity;
        return self();
    }

    /** Lets tasks wait in any number, until memory runs out. */
    public final S unboundedQueue() {
        return queueCapacity(PoolConfig.UNBOUNDED);
    }

    /** Whether a busy pool queues first or starts threads first. By default, {@link Growth#QUEUE_FIRST}. */
    public final S growth(Growth growth) {
        this.growth = requireNonNull(growth, "growth is null. Use QUEUE_FIRST or THREADS_FIRST.");
        return self();
    }

    /** What happens to a task that the pool cannot take. By default, {@link RejectHandler#abort()}. */
    public final S onReject(RejectHandler handler) {
        rejectHandler = requireNonNull(handler, "onReject is null. Give a handler, such as RejectHandler.abort().");
        return self();
    }

    /** This object, as the type that the setters return. */
    protected abstract S self();

    /** Fills in the defaults and checks the rules between settings. */
    protected final PoolConfig toConfig() {
        return resolve(requireNonNullElse(queueCapacity, DEFAULT_CAPACITY));
    }

    /** Like {@link #toConfig()}, for a queue that brings its own capacity. */
    protected final PoolConfig toConfig(int capacityOfQueue) {
        checkArgument(
                queueCapacity == null,
                "queueCapacity is %s, but queue(...) was given too, and a queue has its own capacity. Drop one of them.",
                queueCapacity);
        return resolve(capacityOfQueue);
    }

    private PoolConfig resolve(int capacity) {
        // A size that was not set gives way to one that was: as far as it must, or wholly if the pool cannot grow.
        boolean cannotGrow = capacity == PoolConfig.UNBOUNDED && growth == Growth.QUEUE_FIRST;
        int processors = coreThreads == null || maxThreads == null ? Sizing.cpuBound() : 0;
        int core = processors;
        if (coreThreads != null) {
            core = coreThreads;
        } else if (maxThreads != null) {
            core = cannotGrow ? maxThreads : Math.min(maxThreads, processors);
        }
        int max = requireNonNullElse(maxThreads, Math.max(core, cannotGrow ? 1 : processors));
        checkArgument(
                core <= max,
                "coreThreads is %s, but must not exceed maxThreads, which is %s. Raise maxThreads or lower coreThreads.",
                core,
                max);
        checkArgument(
                !(coreThreadsTimeOut && keepAlive.isZero()),
                "keepAlive is zero, but must be positive when coreThreadsTimeOut is true. Raise keepAlive, or use"
                        + " coreThreads(0).");
        return new PoolConfig(core, max, keepAlive, coreThreadsTimeOut, capacity, growth, rejectHandler);
    }
}

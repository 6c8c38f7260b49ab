package dev.sluice.api;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableMap;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * The setters shared by a new pool's builder and by {@link Pool#reconfigure}. Each checks its own value at once, with
 * {@link IllegalArgumentException}; rules between settings are checked when they are applied, so order is free.
 *
 * @param <S> the type that the setters return, for chaining
 */
public abstract class PoolSettings<S extends PoolSettings<S>> {

    static final int DEFAULT_CAPACITY = 65_536;

    private static final int DEFAULT_CHEAP_THREADS = 10_000;

    private @Nullable Integer coreThreads;
    private @Nullable Integer maxThreads;
    private @Nullable Integer queueCapacity;
    private Duration keepAlive = Duration.ofSeconds(60);
    private boolean coreThreadsTimeOut;
    private @Nullable Growth growth;
    private RejectHandler rejectHandler = RejectHandler.abort();
    private Deadlines deadlines = Deadlines.none();
    private @Nullable Duration longTask;
    private @Nullable Duration longSaturation;

    /** The settings that only a new pool can have, as they were given by name. */
    ImmutableMap<String, Object> fixedByName = ImmutableMap.of();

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
        queueCapacity = checkCapacity(capacity);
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
        rejectHandler = checkHandler(handler);
        return self();
    }

    /**
     * Limits how long each task may wait and run. By default there is no limit. The queue limit expires only futures
     * that the pool has made, never a plain {@code Runnable}, which somebody may be waiting on.
     */
    public final S deadlines(Deadlines limits) {
        deadlines = requireNonNull(limits, "deadlines is null. Use Deadlines.none() for no limit.");
        return self();
    }

    final RejectHandler rejectHandler() {
        return rejectHandler;
    }

    final void queueDeadline(@Nullable Duration limit) {
        Deadlines rest = deadlines.run().map(Deadlines::running).orElse(Deadlines.none());
        deadlines = limit == null ? rest : rest.withQueue(limit);
    }

    final void runDeadline(@Nullable Duration limit) {
        Deadlines rest = deadlines.queue().map(Deadlines::inQueue).orElse(Deadlines.none());
        deadlines = limit == null ? rest : rest.withRun(limit);
    }

    /** Has a watchdog report, with a dump, each task that runs for this long. Null, the default, turns that off. */
    public final S watchTasksLongerThan(@Nullable Duration threshold) {
        longTask = checkThreshold("watchTasksLongerThan", threshold);
        return self();
    }

    /** Has a watchdog report when tasks have been waiting or refused for this long. Null, the default, turns that off. */
    public final S watchSaturationLongerThan(@Nullable Duration threshold) {
        longSaturation = checkThreshold("watchSaturationLongerThan", threshold);
        return self();
    }

    /**
     * Applies settings by name, such as {@code max-threads=32} and {@code keep-alive=60s}. Letter case, spaces, hyphens
     * and underscores make no difference to a name. Values are read from their {@code toString()}.
     *
     * @throws IllegalArgumentException for an unknown name or a bad value, in which case none has been applied. The
     *     message starts with that name.
     */
    public final S settings(Map<?, ?> byName) {
        Map<Object, @Nullable Object> all =
                new LinkedHashMap<>(requireNonNull(byName, "settings is null. Give a map."));
        if (byName instanceof Properties properties) { // Its defaults are not among its entries.
            properties.stringPropertyNames().forEach(name -> all.putIfAbsent(name, properties.getProperty(name)));
        }
        NamedSettings.apply(all, blank().onReject(rejectHandler));
        NamedSettings.apply(all, this);
        return self();
    }

    /** Every name that {@link #settings} knows. */
    public static List<String> settingNames() {
        return NamedSettings.names();
    }

    /** Another of these, on which named settings are tried before any is applied here. */
    protected abstract S blank();

    final void fix(String name, Object value) {
        setAtBuild(name, value);
        fixedByName = ImmutableMap.<String, Object>builder()
                .putAll(fixedByName)
                .put(name, value)
                .buildKeepingLast();
    }

    /** Applies a named setting that only a new pool can have. */
    protected void setAtBuild(String name, Object value) {
        throw new IllegalArgumentException("this is fixed when a pool is built. Leave it out, or build a new pool.");
    }

    private static @Nullable Duration checkThreshold(String name, @Nullable Duration threshold) {
        checkArgument(
                threshold == null || threshold.compareTo(Duration.ZERO) > 0,
                "%s is %s, but must be positive. Leave it out to turn that off.",
                name,
                threshold);
        return threshold;
    }

    static int checkCapacity(int capacity) {
        checkArgument(
                capacity >= 0,
                "queueCapacity is %s, but must not be negative. Use 0 for direct hand-off, or unboundedQueue().",
                capacity);
        return capacity;
    }

    static RejectHandler checkHandler(RejectHandler handler) {
        return requireNonNull(handler, "onReject is null. Give a handler, such as RejectHandler.abort().");
    }

    /** This object, as the type that the setters return. */
    protected abstract S self();

    /** Whether the defaults are to be those of virtual threads: many, none kept, and started before anything is queued. */
    protected boolean threadsAreCheap() {
        return false;
    }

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
        boolean cheap = threadsAreCheap();
        Growth order = requireNonNullElse(growth, cheap ? Growth.THREADS_FIRST : Growth.QUEUE_FIRST);
        // A size that was not set gives way to one that was: as far as it must, or wholly if the pool cannot grow.
        boolean cannotGrow = capacity == PoolConfig.UNBOUNDED && order == Growth.QUEUE_FIRST;
        int usual = cheap ? DEFAULT_CHEAP_THREADS : coreThreads == null || maxThreads == null ? Sizing.cpuBound() : 0;
        int core = usual;
        if (coreThreads != null) {
            core = coreThreads;
        } else if (cheap && order == Growth.THREADS_FIRST) {
            core = 0;
        } else if (maxThreads != null) {
            core = cannotGrow ? maxThreads : Math.min(maxThreads, usual);
        }
        int max = requireNonNullElse(maxThreads, Math.max(core, cannotGrow ? 1 : usual));
        checkArgument(
                core <= max,
                "coreThreads is %s, but must not exceed maxThreads, which is %s. Raise maxThreads or lower coreThreads.",
                core,
                max);
        checkArgument(
                !(coreThreadsTimeOut && keepAlive.isZero()),
                "keepAlive is zero, but must be positive when coreThreadsTimeOut is true. Raise keepAlive, or use"
                        + " coreThreads(0).");
        return new PoolConfig(
                core,
                max,
                keepAlive,
                coreThreadsTimeOut,
                capacity,
                order,
                rejectHandler,
                deadlines,
                longTask,
                longSaturation,
                fixedByName);
    }
}

package dev.sluice.internal.executor;

import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectReason;
import dev.sluice.internal.callback.Callbacks;
import dev.sluice.internal.stats.Listeners;
import dev.sluice.internal.stats.StatsCounter;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.Log.Message;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.util.RateLimit;
import dev.sluice.internal.util.Timestamps;
import dev.sluice.internal.wait.AdaptiveSpinner;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The name, settings, counters and listeners of a pool or of one of its child executors. */
public final class ExecutorContext {

    private static final Message UNOBSERVED = new Message(
            "a task failed without running, and nobody is waiting for its future. This is logged at most once a minute.");

    /** A child's settings, and the pool's settings that they were derived from. */
    private record Derived(PoolConfig from, PoolConfig config) {}

    private final String name;
    private final PoolControl control;
    private final Platform platform;
    private final AdaptiveSpinner spinner;
    private final Recovery recovery;
    private final StatsCounter counters;
    private final Listeners listeners;
    private final UnaryOperator<PoolConfig> overlay;
    private final RateLimit unobservedLog = new RateLimit(TimeUnit.MINUTES.toNanos(1));

    /** Null for a pool. Threads may race on it, since it is immutable and can always be derived again. */
    private @Nullable Derived derived;

    /** A pool's context. {@code timingSwitch} is told whether any listener wants tasks to be timed. */
    public ExecutorContext(
            String name,
            PoolControl control,
            AdaptiveSpinner spinner,
            Recovery recovery,
            Consumer<Boolean> timingSwitch) {
        this.name = name;
        this.control = control;
        this.spinner = spinner;
        this.recovery = recovery;
        platform = spinner.platform();
        counters = new StatsCounter(null);
        listeners = new Listeners(name, null, timingSwitch);
        overlay = UnaryOperator.identity();
    }

    /** A child's context. Its settings are {@code overlay} applied to whatever the pool's are at the time. */
    public ExecutorContext(ExecutorContext pool, String name, UnaryOperator<PoolConfig> overlay) {
        this.name = name;
        this.overlay = overlay;
        control = pool.control;
        platform = pool.platform;
        recovery = pool.recovery;
        spinner = pool.spinner;
        counters = new StatsCounter(pool.counters);
        listeners = new Listeners(name, pool.listeners, timing -> {});
        derived = derive(control.config());
    }

    public String name() {
        return name;
    }

    /** Never throws, since signals read the settings. */
    @SuppressWarnings("ReferenceEquality")
    public PoolConfig config() {
        PoolConfig ofPool = control.config();
        Derived known = derived;
        if (known == null) {
            return ofPool;
        }
        if (known.from != ofPool) {
            try {
                known = derive(ofPool);
                derived = known;
            } catch (Error noMemory) {
                recovery.request(); // The old settings serve for now, and recovery repeats the signals.
            }
        }
        return known.config;
    }

    private Derived derive(PoolConfig ofPool) {
        return new Derived(ofPool, overlay.apply(ofPool));
    }

    /** The state of the pool, which a child shares. */
    public PoolControl poolControl() {
        return control;
    }

    public Platform platform() {
        return platform;
    }

    public StatsCounter counters() {
        return counters;
    }

    public Listeners listeners() {
        return listeners;
    }

    public AdaptiveSpinner spinner() {
        return spinner;
    }

    public Recovery recovery() {
        return recovery;
    }

    /** The enqueue time of a task that arrives now. The clock is read only if tasks are being timed. */
    public long enqueueTimeNow() {
        return listeners.isTiming() ? Timestamps.of(platform.nanoTime()) : Timestamps.UNKNOWN;
    }

    /** Records the ending of a task that no worker has taken. */
    public void recordEnding(Ending ending) {
        counters.countEndings(ending, 1);
    }

    /**
     * Has {@code ender} end a task that has been taken out, and records that: as cancelled, if it throws. The task's
     * callbacks run only after {@code freeItsPlace}, which must not throw.
     */
    @SuppressWarnings("try") // The deferral acts through the thread.
    public void end(Runnable task, Function<Runnable, Ending> ender, Runnable freeItsPlace) {
        try (Callbacks deferral = Callbacks.defer(platform())) {
            Ending ending = Ending.CANCELLED;
            try {
                ending = ender.apply(task);
            } finally {
                recordEnding(ending);
                freeItsPlace.run();
            }
        }
    }

    /** Records a rejection that no reject handler is asked about. */
    public void recordRejection(Object task, RejectReason reason) {
        counters.countRejection(reason);
        recordEnding(Ending.REJECTED);
        listeners.taskRejected(task, reason);
    }

    /** Logs that a task has failed without running, unless somebody is waiting for it. Some callers never do. */
    public void logUnobserved(TaskFuture<?> future, Throwable cause) {
        if (!future.isObserved() && unobservedLog.tryAcquire(platform.nanoTime())) {
            Log.warn(name, UNOBSERVED, cause);
        }
    }

    /** Like {@link #logUnobserved}, on a new thread: a log handler may block, and the caller may be keeping time. */
    void logUnobservedInBackground(Throwable cause) {
        try {
            if (unobservedLog.tryAcquire(platform.nanoTime())) {
                Thread logger = platform.newDaemon(() -> Log.warn(name, UNOBSERVED, cause));
                logger.setName(name + "-log");
                logger.start();
            }
        } catch (RuntimeException | Error noThread) {
            // Only the log line is lost. The future has the failure.
        }
    }
}

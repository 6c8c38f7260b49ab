package dev.sluice.internal.executor;

import static java.util.Objects.requireNonNull;

import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectReason;
import dev.sluice.internal.adaptive.Regulator;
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

    /** A child's settings, and what they were derived from. */
    private record Derived(PoolConfig from, UnaryOperator<PoolConfig> overlay, PoolConfig config) {}

    private final String name;
    private final PoolControl control;
    private final Platform platform;
    private final AdaptiveSpinner spinner;
    private final Recovery recovery;
    private final StatsCounter counters;
    private final Listeners listeners;
    private final Regulator regulator;
    private final RateLimit unobservedLog = new RateLimit(TimeUnit.MINUTES.toNanos(1));

    private volatile UnaryOperator<PoolConfig> overlay;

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
        overlay = config -> config;
        regulator = control.regulator();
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
        derived = derive(control.config(), overlay);
        regulator = new Regulator(derived.config, platform.clockOffset());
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
        if (known.from != ofPool || known.overlay != overlay) {
            try {
                known = derive(ofPool, overlay);
                derived = known;
            } catch (Error noMemory) {
                recovery.request(); // The old settings serve for now, and recovery repeats the signals.
            }
        }
        return known.config;
    }

    private static Derived derive(PoolConfig ofPool, UnaryOperator<PoolConfig> overlay) {
        return new Derived(ofPool, overlay, overlay.apply(ofPool));
    }

    /** A child's own settings. */
    public UnaryOperator<PoolConfig> overlay() {
        return overlay;
    }

    /** Replaces a child's own settings, unless they are no longer the {@code expected} ones. */
    public synchronized boolean replaceOverlay(
            UnaryOperator<PoolConfig> expected, UnaryOperator<PoolConfig> replacement) {
        if (overlay != expected) {
            return false;
        }
        regulator.configure(replacement.apply(control.config()), counters.active());
        overlay = replacement;
        return true;
    }

    /** Called after the pool's settings have changed, some of which a child may inherit. */
    public synchronized void inheritSettings() {
        regulator.configure(config(), counters.active());
    }

    public Regulator regulator() {
        return regulator;
    }

    /** The most tasks that may run at once. */
    public int limit() {
        return derived == null ? control.limit() : regulator.limit(config());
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

    /** Returns the reason that users are given. Admission says FULL for any lack of room, whichever bound was reached. */
    public RejectReason onNotAdmitted(AdmissionResult result) {
        RejectReason reason = requireNonNull(result.reason());
        return reason == RejectReason.FULL ? regulator.onNoRoom(config()) : reason;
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

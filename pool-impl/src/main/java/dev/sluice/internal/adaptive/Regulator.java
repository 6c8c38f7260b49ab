package dev.sluice.internal.adaptive;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectReason;
import dev.sluice.api.Sizing;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One executor's adaptive limit and its bound on waiting tasks. Somebody feeds it the executor's {@link Load}. The
 * executor reads the results with no lock, and enforces them as it does its fixed settings, so a task costs no more.
 */
public final class Regulator {

    /** How often to {@link #update} while there are tasks. */
    public static final long SAMPLE_NANOS = 10_000_000;

    /** A sample that has taken longer than this may span a pause of the whole JVM. */
    private static final long LATE_NANOS = 5 * SAMPLE_NANOS;

    /** With fewer threads at the start, slow tasks take long to measure. */
    private static final int LEAST_START = 4;

    private final long clockOffset;
    private final int start;
    private volatile int limit;
    private volatile long mostWaiting = Long.MAX_VALUE;
    private volatile long mostUnfinished = Long.MAX_VALUE;
    private volatile boolean overloaded;

    /** The lower of the last two bounds, since a submitter asks why it was rejected only afterwards. */
    private volatile long recentlyWaiting = Long.MAX_VALUE;

    /** Whether a task was rejected since the last sample. One that races with a sample may be missed. */
    private volatile boolean rejected;

    /** That of the next higher priority, if any. Set before the executor is used. */
    private @Nullable Regulator higher;

    // Written under this object's monitor.
    private volatile @Nullable Load previous;
    private long previousTime;
    private boolean wasLate;
    private AdaptiveMode mode = AdaptiveMode.OFF;
    private long maxWait;
    private @Nullable LimitController controller;
    private @Nullable LimitEstimator estimator;
    private @Nullable WaitBound bound;

    /** {@code clockOffset} turns a reading of the clock into nanoseconds since the epoch. */
    public Regulator(PoolConfig config, long clockOffset) {
        this(config, clockOffset, Math.max(LEAST_START, Sizing.cpuBound()));
    }

    Regulator(PoolConfig config, long clockOffset, int start) {
        this.clockOffset = clockOffset;
        this.start = start;
        configure(config, 0);
    }

    public static boolean isNeeded(PoolConfig config) {
        return config.adaptive() != AdaptiveMode.OFF || config.maxWait().isPresent();
    }

    /** Makes this accept nothing while {@code higher}, or one that it yields to, is overloaded. */
    public void yieldTo(Regulator higher) {
        this.higher = higher;
    }

    // What to enforce, given the settings in force.

    /** The most tasks that may run at once. */
    public int limit(PoolConfig config) {
        return config.adaptive() == AdaptiveMode.ON ? suggestedLimit(config) : config.maxThreads();
    }

    /** The most tasks that may wait. */
    public int capacity(PoolConfig config) {
        return config.maxWait().isPresent()
                ? Math.min(config.queueCapacity(), Ints.saturatedCast(mostWaiting))
                : config.queueCapacity();
    }

    /** For an executor that bounds its running and waiting tasks together. */
    public long mostUnfinished(PoolConfig config) {
        return config.maxWait().isEmpty() ? Long.MAX_VALUE : isYielding() ? 0 : mostUnfinished;
    }

    private boolean isYielding() {
        return higher != null && (higher.overloaded || higher.isYielding());
    }

    // What to report.

    public int suggestedLimit(PoolConfig config) {
        return config.adaptive() == AdaptiveMode.OFF ? config.maxThreads() : Math.min(limit, config.maxThreads());
    }

    public String limitReason(PoolConfig config) {
        if (config.adaptive() == AdaptiveMode.OFF) {
            return "";
        }
        LimitChange change = lastChange(config);
        return config.adaptive() == AdaptiveMode.OBSERVE ? change.asSuggestion() : change.asMove();
    }

    private synchronized LimitChange lastChange(PoolConfig config) {
        return controller != null && config.adaptive() == AdaptiveMode.ON
                ? controller.lastChange()
                : estimator != null ? estimator.lastChange() : LimitChange.start(suggestedLimit(config));
    }

    // What it is told.

    /**
     * Called before new settings take effect. It may be repeated, and allocates nothing. A limit that is turned on starts
     * with room for the tasks that are {@code running}.
     */
    public synchronized void configure(PoolConfig config, int running) {
        if (mode != config.adaptive()) {
            limit = mode == AdaptiveMode.OFF ? Math.max(start, running) : limit;
            mode = config.adaptive();
            controller = null;
            estimator = null;
        }
        long wanted = config.maxWait().isPresent()
                ? NANOSECONDS.convert(config.maxWait().get())
                : 0;
        if (maxWait != wanted) {
            maxWait = wanted;
            bound = null;
            publish(Long.MAX_VALUE, 0, false);
        }
    }

    /** Says that a task has just found no room, and returns whether it met the capacity or {@code maxWait}. */
    public RejectReason onNoRoom(PoolConfig config) {
        if (!rejected) { // Under overload many threads come here, and a read leaves the cache line shared.
            rejected = true;
        }
        return config.maxWait().isPresent() && (recentlyWaiting < config.queueCapacity() || isYielding())
                ? RejectReason.OVERLOADED
                : RejectReason.FULL;
    }

    /** Whether there has been nothing to measure, so that no {@link #update} is needed until there is a task. */
    public boolean isIdle() {
        return previous == null && !rejected;
    }

    /** Takes a sample. {@code parked} is asked only in a stall: see {@link StallDetector#needsAnotherTask}. */
    public synchronized void update(PoolConfig config, Load load, long nanoTime, BooleanSupplier parked) {
        Load before = previous == null ? load : previous;
        long nanos = previous == null ? 0 : nanoTime - previousTime;
        Sample sample = Sample.between(before, load, rejected, nanoTime + clockOffset, nanos);
        boolean late = nanos > LATE_NANOS;
        boolean idle = sample.running() == 0 && !sample.backlogged() && (sample.finished() == 0 || late);
        // One late sample is left out. If they go on being late, the machine is busy, and they are all that there is.
        boolean usable = nanos > 0 && !(late && !wasLate);
        rejected = false;
        previous = idle ? null : load;
        previousTime = nanoTime;
        wasLate = late;
        if (usable && !idle) {
            updateLimit(sample, config, parked);
        }
        if (maxWait > 0 && (usable || idle)) {
            bound = bound == null ? new WaitBound(maxWait) : bound;
            bound.update(idle ? null : sample, limit(config));
            publish(bound.waiting(), bound.running(), bound.isOverloaded());
        }
    }

    private void updateLimit(Sample sample, PoolConfig config, BooleanSupplier parked) {
        if (mode == AdaptiveMode.ON) {
            controller = controller == null ? new LimitController(limit, start) : controller;
            controller.update(sample, config.maxThreads(), parked);
            limit = controller.limit();
        } else if (mode == AdaptiveMode.OBSERVE) {
            estimator = estimator == null ? new LimitEstimator(limit) : estimator;
            estimator.update(sample, config.maxThreads());
            limit = estimator.lastChange().to();
        }
    }

    private void publish(long waiting, long running, boolean isOverloaded) {
        recentlyWaiting = Math.min(mostWaiting, waiting);
        mostWaiting = waiting;
        mostUnfinished = LongMath.saturatedAdd(running, waiting);
        overloaded = isOverloaded;
    }
}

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
    private volatile boolean ended;

    /** The lower of the last two bounds. The bound may rise between a rejection and the question why. */
    private volatile long recentlyWaiting = Long.MAX_VALUE;

    /** Whether a task was rejected since the last sample. One that races with a sample may be missed. */
    private volatile boolean rejected;

    /** The regulator of the next higher priority, if any. Set before the executor is used. */
    private @Nullable Regulator higher;

    // Written under this object's monitor.
    private volatile boolean idle = true;
    private @Nullable Load previous;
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

    /** Whether no task may wait at all, so that evicting one would make no room. */
    public boolean letsNoneWait(PoolConfig config) {
        return capacity(config) == 0 || isYielding();
    }

    private boolean isYielding() {
        return higher != null && ((higher.overloaded && !higher.ended) || higher.isYielding());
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
     * with room for the {@code threads} that are in use.
     */
    public synchronized void configure(PoolConfig config, int threads) {
        if (mode != config.adaptive()) {
            limit = mode == AdaptiveMode.OFF ? Math.max(start, threads) : limit;
            mode = config.adaptive();
            controller = null;
            estimator = null;
        }
        maxWait = config.maxWait().isPresent()
                ? NANOSECONDS.convert(config.maxWait().get())
                : 0;
        bound = maxWait == 0 ? null : bound;
        publishBound();
    }

    /** The executor has ended. It gets no more samples, so it must hold up no lower priority. */
    public void onEnded() {
        ended = true;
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
        return idle && !rejected;
    }

    /**
     * Takes a sample.
     *
     * @param threads how many this executor could get now, whatever its own limit
     * @param parked asked only in a stall: see {@link StallDetector#needsAnotherTask}
     */
    public synchronized void update(PoolConfig config, Load load, int threads, long nanoTime, BooleanSupplier parked) {
        long nanos = idle ? 0 : nanoTime - previousTime;
        Sample sample =
                Sample.between(previous == null ? load : previous, load, rejected, nanoTime + clockOffset, nanos);
        boolean late = nanos > LATE_NANOS;
        // One late sample is left out. If they go on being late, the machine is busy, and they are all that there is.
        boolean paused = late && !wasLate;
        idle = sample.running() == 0 && !sample.backlogged() && (sample.finished() == 0 || late);
        rejected = false;
        previous = load;
        previousTime = nanoTime;
        wasLate = late;
        if (nanos > 0 && !paused && !idle) {
            updateLimit(sample, config, parked);
        }
        if (maxWait > 0 && (idle || !paused)) {
            bound = bound == null ? new WaitBound() : bound;
            if (idle) {
                bound.onIdle();
            }
            bound.update(sample, Math.min(threads, limit(config)), maxWait);
            publishBound();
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

    private void publishBound() {
        long waiting =
                bound == null ? Long.MAX_VALUE : bound.waiting(maxWait, controller == null ? 1 : controller.dip());
        recentlyWaiting = Math.min(mostWaiting, waiting);
        mostWaiting = waiting;
        mostUnfinished = LongMath.saturatedAdd(bound == null ? 0 : bound.running(), waiting);
        overloaded = bound != null && bound.isOverloaded();
    }
}

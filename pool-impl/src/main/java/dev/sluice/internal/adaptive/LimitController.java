package dev.sluice.internal.adaptive;

import dev.sluice.internal.adaptive.ChangeDetector.Change;
import dev.sluice.internal.adaptive.LimitChange.Cause;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the lowest limit that gives the most throughput, by experiment. It has no clock and no thread: it is given
 * samples, and the same samples lead to the same limits.
 *
 * <p>The <em>base</em> is the window of the best limit so far. A <em>trial</em> measures another limit, which becomes the
 * base if the {@link Comparison} favours it. Trials follow each other, in large steps, while they succeed outright. Then
 * the controller <em>holds</em> the base, and <em>probes</em> with a small step when the {@link ProbeSchedule} says. If
 * the run time jumps, the work has changed, and it searches again.
 *
 * <p>Only a limit that holds tasks back can be judged, so there are no trials while the executor keeps up.
 */
final class LimitController {

    private static final double SMALL_STEP = 1.4;
    private static final double LARGE_STEP = 2;
    private static final double LARGEST_STEP = 3;

    /** How far above an estimate of the best limit to aim, since too low a limit costs more than too high a one. */
    private static final double MARGIN = 1.2;

    /** Tasks that take this many times their shortest run time are mostly waiting at a bottleneck. */
    private static final double INFLATED = 2.5;

    /** A small step cannot be told from noise if the base's error is above this. */
    private static final double NOISY = 0.08;

    // How long to measure: so many nanoseconds, and so many turns. In a turn, as many tasks finish as the limit allows.
    private static final long QUICK_NANOS = 100_000_000;
    private static final int QUICK_TURNS = 5;
    private static final long CAREFUL_NANOS = 300_000_000;
    private static final int CAREFUL_TURNS = 12;

    private final StallDetector stalls = new StallDetector();
    private final Headroom headroom = new Headroom();
    private final ChangeDetector changes;
    private final int start;
    private int max;
    private LimitChange last;

    private @Nullable Window base;
    private Window window;

    /** How many more tasks must finish before those that started under the last limit are gone. */
    private long unsettled;

    /** That of the base, or else the last one that was seen; 0 if there is none. */
    private double runTime;

    private double shortestRunTime = Double.MAX_VALUE;

    /**
     * Whether the work is new, or has changed by more than a trial of another executor on the same dependency could
     * explain. Only then does the limit go up on weak evidence, or such executors would keep setting each other off.
     */
    private boolean isNewWork;

    // A search ends only when it has found a worse limit on each side of the base.
    private boolean triedAbove;
    private boolean triedBelow;

    /** Set when a step down from the maximum, or to 1, has cost in full, as the next one would probably do too. */
    private boolean skipsProbeDown;

    /** Whether the executor has kept up with its tasks since the last search. */
    private boolean keptUp;

    /** {@code start} is a limit that is known to do no harm. */
    LimitController(int limit, int start) {
        this.start = start;
        last = LimitChange.start(limit);
        window = new Window(limit);
        changes = new ChangeDetector(limit);
    }

    int limit() {
        return window.limit();
    }

    /** How many times lower than the base's limit the present one is: above 1 only in a trial downwards. */
    double dip() {
        return base == null ? 1 : Math.max(1, (double) base.limit() / limit());
    }

    LimitChange lastChange() {
        return last;
    }

    /** @param parked see {@link StallDetector#needsAnotherTask} */
    void update(Sample sample, int max, BooleanSupplier parked) {
        this.max = max;
        headroom.add(sample, limit());
        Change change = changes.update(sample, base, runTime);
        if (limit() > max) {
            restartAt(max, Cause.MAXIMUM);
        } else if (stalls.needsAnotherTask(sample, limit(), runTime, parked)) {
            restartAt(Math.max(limit(), sample.running()) + 1.0, Cause.STALL);
        } else if (change == Change.COLLAPSE && limit() > 2 * start && (base == null || limit() <= base.limit())) {
            restartAt(start, Cause.COLLAPSE);
        } else if (change != Change.NONE && base != null) { // A trial upwards may itself have caused it.
            restartAt(base.limit(), Cause.CHANGE);
        } else if (unsettled > 0 && sample.isHeldBackBy(limit())) {
            unsettled -= sample.running() > limit() ? 0 : sample.finished();
        } else {
            unsettled = 0;
            window.add(sample);
            judgeWindow(sample);
        }
    }

    private void judgeWindow(Sample sample) {
        if (window.hasSpareRoom()) {
            keptUp = true;
            runTime = headroom.runTime();
            double wanted = headroom.limitAfter(window, start);
            restartAt(wanted, wanted > limit() ? Cause.HEADROOM : Cause.UNUSED);
        } else if (window.covers(1) && window.onlyFailed() && limit() > start) {
            restartAt(Math.max(start, limit() / LARGEST_STEP), Cause.FAILURES);
        } else if (base == null) {
            searchIfMeasured();
        } else if (base.limit() != limit()) {
            judgeTrial(base);
        } else if (isMeasured(QUICK_NANOS, QUICK_TURNS)) {
            probeIfDue(sample);
        }
    }

    private void probeIfDue(Sample sample) {
        // Such a limit is slow to measure, so small steps would take long to undo a change that went unnoticed.
        boolean inflated = window.runTime() > INFLATED * shortestRunTime;
        if (!ProbeSchedule.isDue(sample, 2 * CAREFUL_TURNS * (inflated ? shortestRunTime : runTime))) {
            return;
        }
        adoptWindow();
        isNewWork = false;
        triedAbove = true;
        triedBelow = true;
        if (inflated) {
            stepFarDown(MARGIN * shortestRunTime / runTime, Cause.INFLATED);
        } else if (ProbeSchedule.isUpwards(sample)) {
            step(window.error() > NOISY ? LARGE_STEP : SMALL_STEP, Cause.PROBE, window);
        } else if (skipsProbeDown) {
            skipsProbeDown = false;
            moveTo(limit(), Cause.PROBE, window);
        } else {
            step(1 / SMALL_STEP, Cause.PROBE, window);
        }
    }

    private boolean isMeasured(long nanos, int turns) {
        return window.nanos() >= nanos && window.covers(turns);
    }

    /** Takes the first base. From a high limit it tries far lower, where tasks are soon measured and nothing holds them up. */
    private void searchIfMeasured() {
        double slowdown = runTime == 0 ? 1 : window.runTime() / runTime;
        if (!window.covers(0) || !(window.error() < NOISY || isMeasured(QUICK_NANOS, QUICK_TURNS))) {
            return;
        }
        double jump = Math.max(slowdown, 1 / slowdown);
        boolean isUnknown = runTime == 0 || last.cause() == Cause.COLLAPSE;
        boolean isNewDemand = keptUp && slowdown <= ChangeDetector.JUMP;
        isNewWork = isUnknown || isNewDemand || jump > LARGEST_STEP;
        shortestRunTime = (isUnknown || jump > ChangeDetector.JUMP) ? Double.MAX_VALUE : shortestRunTime;
        // If only the demand has changed, the rise in run time says how far too high the limit is.
        double lower = keptUp ? MARGIN / slowdown : 1 / (jump * jump);
        adoptWindow();
        keptUp = false;
        triedAbove = false;
        triedBelow = isNewDemand;
        if (!isNewWork && jump <= ChangeDetector.JUMP) {
            moveTo(limit(), Cause.SEARCH, window);
        } else if ((isNewDemand || limit() <= (isNewWork ? 2 * start : 1)) && limit() < max) {
            step(isNewDemand ? LARGE_STEP : LARGEST_STEP, Cause.SEARCH, window);
        } else {
            stepFarDown(lower, Cause.SEARCH);
        }
    }

    private void judgeTrial(Window before) {
        Comparison comparison = Comparison.of(before, window, shortestRunTime);
        boolean measured = isMeasured(CAREFUL_NANOS, CAREFUL_TURNS)
                || (comparison.isLarge()
                        && isMeasured(QUICK_NANOS, QUICK_TURNS)
                        && (window.error() < 2 * NOISY || comparison.isProportional()));
        if (!measured && !(window.covers(1) && comparison.isClear())) {
            return;
        }
        boolean proportional =
                (isNewWork && comparison.isLarge()) ? comparison.mayBeProportional() : comparison.isProportional();
        if (ChangeDetector.isJump(before, window)) {
            restartAt(before.limit(), Cause.CHANGE);
        } else if (limit() > before.limit()) {
            afterStepUp(comparison, proportional);
        } else {
            afterStepDown(comparison, proportional);
        }
    }

    private void afterStepUp(Comparison comparison, boolean proportional) {
        Window before = comparison.low();
        if (!comparison.favoursHigh()) {
            triedAbove = true;
            moveTo(triedBelow ? before.limit() : before.limit() / LARGE_STEP, Cause.NO_GAIN, before);
            return;
        }
        adoptWindow();
        triedBelow = true;
        if (proportional) {
            boolean confirmed = comparison.isLarge() || last.cause() == Cause.ROSE;
            step(confirmed ? LARGEST_STEP : SMALL_STEP, Cause.ROSE, before);
        } else {
            moveTo(bestBetween(comparison), Cause.ROSE, before);
        }
    }

    private void afterStepDown(Comparison comparison, boolean proportional) {
        Window before = comparison.high();
        if (last.cause() == Cause.INFLATED && comparison.favoursHigh()) { // The tasks themselves have become slower.
            shortestRunTime = Double.MAX_VALUE;
        }
        boolean far = before.limit() > LARGEST_STEP * limit();
        if (far) { // The base may have been a collapse, so the best limit can be anywhere between the two.
            adoptWindow();
            triedBelow = false;
            moveTo(Math.min(Math.max(comparison.knee(), LARGE_STEP * limit()), before.limit()), Cause.SEARCH, before);
        } else if (!comparison.favoursHigh()) {
            adoptWindow();
            triedAbove = true;
            boolean confirmed = comparison.isLarge() || last.cause() == Cause.HELD;
            step(1 / (confirmed ? LARGE_STEP : SMALL_STEP), Cause.HELD, before);
        } else {
            rememberRunTime();
            triedBelow = true;
            skipsProbeDown = proportional && (before.limit() == max || limit() == 1);
            moveTo(
                    proportional && !triedAbove ? before.limit() * LARGE_STEP : bestBetween(comparison),
                    Cause.LOSS,
                    before);
        }
    }

    /** The higher limit, unless a large step seems to have passed over a lower one that is as good. */
    private static double bestBetween(Comparison comparison) {
        double estimate = comparison.knee() * MARGIN;
        int high = comparison.high().limit();
        boolean isBetween = estimate > comparison.low().limit() && estimate * MARGIN < high;
        return comparison.isLarge() && isBetween ? estimate : high;
    }

    private void adoptWindow() {
        base = window;
        runTime = window.runTime();
        rememberRunTime();
    }

    /** Errs high, since the least of many noisy figures would be too low. */
    private void rememberRunTime() {
        shortestRunTime = Math.min(shortestRunTime, window.runTime() * (1 + 2 * window.error()));
    }

    /** Moves by at least one. At the end of the range, this is a hold. */
    private void step(double factor, Cause cause, Window compared) {
        double wanted = limit() * factor;
        moveTo(factor > 1 ? Math.max(limit() + 1.0, wanted) : Math.min(limit() - 1.0, wanted), cause, compared);
    }

    /** Takes at least a large step, but no more than that below the starting limit. */
    private void stepFarDown(double factor, Cause cause) {
        step(Math.min(1 / LARGE_STEP, Math.max((double) start / limit(), factor)), cause, window);
    }

    private void restartAt(double wanted, Cause cause) {
        moveTo(wanted, cause, window);
        base = null;
    }

    private void moveTo(double wanted, Cause cause, Window compared) {
        int limit = (int) Math.max(1, Math.min(Math.round(wanted), max));
        if (limit != limit()) {
            last = new LimitChange(limit(), limit, cause, window.throughput(), compared.throughput());
            unsettled = limit;
        }
        changes.reset(limit);
        window = new Window(limit);
    }
}

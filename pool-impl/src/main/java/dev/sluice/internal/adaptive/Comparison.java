package dev.sluice.internal.adaptive;

/**
 * The throughput at two limits, and whether the higher one is worth its threads.
 *
 * <p>The measure is <em>elasticity</em>: the change in log throughput over the change in log limit. It is 1 where each
 * thread adds as much as the last, 0 behind a bottleneck, and negative where a dependency thrashes.
 *
 * @param inflation the run time at the lower limit, over that of this work when nothing held it up
 */
record Comparison(Window low, Window high, double inflation) {

    /** Below this elasticity, doubling the threads gains about a tenth or less. */
    private static final double USEFUL = 0.15;

    /** A large step is measured roughly, and small ones then make up what it has missed. */
    private static final double USEFUL_IF_LARGE = 0.3;

    /** Above this elasticity, the limit hardly affects the run time. */
    private static final double PROPORTIONAL = 0.85;

    /** Below this inflation, the higher limit gets the benefit of the doubt. Above it, the lower one does. */
    private static final double CONGESTED = 1.6;

    private static final double FAR_PAST_BEST = 2.2;

    /** How much throughput is taken to differ from one window to the next, for reasons that neither shows. */
    private static final double DRIFT = 0.04;

    /** How many standard errors make a result clear. */
    private static final int CLEAR = 4;

    static Comparison of(Window one, Window other, double shortestRunTime) {
        Window low = one.limit() < other.limit() ? one : other;
        Window high = one.limit() < other.limit() ? other : one;
        return new Comparison(low, high, Math.max(1, low.runTime() / shortestRunTime));
    }

    boolean isLarge() {
        return high.limit() >= 2L * low.limit() - 1 && high.limit() - low.limit() > 1;
    }

    boolean favoursHigh() {
        double doubt = Math.max(-0.5, Math.min(CONGESTED - inflation, 0.5));
        return elasticity() + doubt * error() > useful();
    }

    /** Whether more samples are unlikely to change {@link #favoursHigh}. */
    boolean isClear() {
        return Math.abs(elasticity() - useful()) > CLEAR * error();
    }

    boolean isProportional() {
        return elasticity() > PROPORTIONAL;
    }

    boolean mayBeProportional() {
        return elasticity() + error() > PROPORTIONAL;
    }

    /** The least limit that could give the higher one's throughput, at the lower one's run time. */
    double knee() {
        return low.limit() * gain();
    }

    private double useful() {
        if (high.limit() == 2) { // With one, any delay holds up all the tasks, so that must be clearly better.
            return -USEFUL;
        }
        // Tasks that are held up this much are past the best limit, whatever noise says, so more is asked.
        double extra = Math.max(0, Math.min((inflation - FAR_PAST_BEST) / 4, 0.5));
        return Math.max(USEFUL + extra, isLarge() ? USEFUL_IF_LARGE : 0);
    }

    private double elasticity() {
        return Math.log(gain()) / logStep();
    }

    /** The standard error of the elasticity. */
    private double error() {
        return Math.hypot(Math.hypot(low.error(), high.error()), DRIFT) / logStep();
    }

    private double gain() {
        return high.throughput() / low.throughput();
    }

    private double logStep() {
        return Math.log((double) high.limit() / low.limit());
    }
}

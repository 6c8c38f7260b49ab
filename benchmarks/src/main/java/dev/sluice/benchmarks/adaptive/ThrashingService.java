package dev.sluice.benchmarks.adaptive;

import java.util.concurrent.atomic.AtomicInteger;

/** A dependency whose service time, beyond some number of calls at once, grows faster than that number. */
final class ThrashingService implements Work {

    /** How often a long call looks at the load again, so that it slows and recovers with the others. */
    private static final double SLICE_MILLIS = 100;

    private final AtomicInteger calls = new AtomicInteger();
    private final int knee;
    private final double meanMillis;
    private final double exponent;

    ThrashingService(int knee, double meanMillis, double exponent) {
        this.knee = knee;
        this.meanMillis = meanMillis;
        this.exponent = exponent;
    }

    @Override
    public void run() {
        calls.incrementAndGet();
        for (double left = Work.around(meanMillis); left > 0; ) {
            double slowdown = Math.pow(Math.max(1, (double) calls.get() / knee), exponent);
            Work.sleep(Math.min(left * slowdown, SLICE_MILLIS));
            left -= SLICE_MILLIS / slowdown;
        }
        calls.decrementAndGet();
    }
}

package dev.sluice.examples.adaptive;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** A simulated dependency. Its calls only sleep, so two pools can run side by side without competing for the CPU. */
final class Service {

    /** A long call looks at the load again this often, so that it slows and recovers with the others. */
    private static final double SLICE_MILLIS = 50;

    private final AtomicInteger calls = new AtomicInteger();
    private final Phase phase;

    Service(Phase phase) {
        this.phase = phase;
    }

    void call() {
        calls.incrementAndGet();
        double left = phase.callMillis() * ThreadLocalRandom.current().nextDouble(0.5, 1.5);
        while (left > 0) {
            double slowdown = Math.pow(Math.max(1, (double) calls.get() / phase.bestSize()), phase.exponent());
            long micros = Math.round(1_000 * Math.min(left * slowdown, SLICE_MILLIS));
            Uninterruptibles.sleepUninterruptibly(micros, MICROSECONDS);
            left -= SLICE_MILLIS / slowdown;
        }
        calls.decrementAndGet();
    }
}

package dev.sluice.kafka;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What follows a failed try. */
record RetryPolicy(
        int tries,
        Duration firstBackoff,
        Duration longestBackoff,
        @Nullable DeadLetterHook deadLetter) {

    /** Doubles with each failure. Up to a fifth is taken off at random, so that records do not all retry together. */
    long backoffNanos(int failures) {
        double doubled = Math.scalb((double) TimeUnit.NANOSECONDS.convert(firstBackoff), failures - 1);
        double capped = Math.min(doubled, (double) TimeUnit.NANOSECONDS.convert(longestBackoff));
        return (long) (capped * ThreadLocalRandom.current().nextDouble(0.8, 1));
    }
}

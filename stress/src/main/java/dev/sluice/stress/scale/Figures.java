package dev.sluice.stress.scale;

import static com.google.common.base.Verify.verify;

import com.google.common.collect.ImmutableMap;
import dev.sluice.api.Pool;
import java.time.Duration;

/**
 * What one run measured.
 *
 * @param byName the costs, in the order to print them
 * @param bytesLeft how much more heap is in use once the load has gone than before it came
 */
record Figures(ImmutableMap<String, Double> byName, long bytesLeft) {
    /** Waits for the pool to finish, and checks that it has run just this many tasks in its life. */
    static void awaitCompleted(Pool pool, long tasks) throws InterruptedException {
        verify(pool.awaitIdle(Duration.ofMinutes(5)), "the pool did not finish: %s", pool);
        verify(pool.stats().completed() == tasks, "%s tasks were submitted, but: %s", tasks, pool.stats());
    }
}

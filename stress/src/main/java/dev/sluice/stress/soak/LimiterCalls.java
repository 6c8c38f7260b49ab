package dev.sluice.stress.soak;

import static com.google.common.base.Verify.verify;

import dev.sluice.Sluice;
import dev.sluice.api.Limiter;
import dev.sluice.api.PoolStats;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** A limiter that a round's submitters call between their tasks, while they are being interrupted. */
final class LimiterCalls {

    private final AtomicLong attempts = new AtomicLong();
    private final AtomicLong granted = new AtomicLong();
    private final Limiter limiter;
    private final Occupancy inside;

    LimiterCalls(SeededRandom random) {
        int threads = 1 + random.below(5);
        limiter = Sluice.limiter("soak", settings -> settings.threads(threads).capacity(1 + random.below(8)));
        inside = new Occupancy("a limiter", threads);
    }

    Limiter limiter() {
        return limiter;
    }

    void call(SeededRandom random) {
        attempts.incrementAndGet();
        try {
            Limiter.Permit permit = random.oneIn(4) ? limiter.tryAcquire().orElse(null) : limiter.acquire();
            if (permit != null) {
                granted.incrementAndGet();
                inside.starts();
                LockSupport.parkNanos(random.below(20_000));
                inside.ends();
                permit.release(random.oneIn(4) ? new Planned() : null);
            }
        } catch (RejectedExecutionException | InterruptedException noPermit) {
            // The counts must show it.
        }
    }

    /** Call this once the submitters have gone. An interrupt that comes before a call leaves it uncounted. */
    void check() {
        PoolStats stats = limiter.stats();
        verify(stats.active() == 0 && stats.queued() == 0, "a limiter has lost a permit: %s", stats);
        verify(
                stats.completed() + stats.failed() == granted.get() && stats.submitted() <= attempts.get(),
                "a limiter granted %s of %s calls, but counts %s",
                granted,
                attempts,
                stats);
    }
}

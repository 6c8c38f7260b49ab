package dev.sluice.api;

import com.google.common.util.concurrent.ListenableScheduledFuture;
import com.google.common.util.concurrent.ListeningScheduledExecutorService;
import java.time.Clock;
import java.time.Duration;

/**
 * A pool that also runs tasks after a delay, or again and again. Get one from {@code buildScheduled()}.
 *
 * <p>A timer is accepted or rejected when it is scheduled. Once due it waits for a thread, however full the pool is,
 * and is not rejected then. The runs of a periodic task never overlap. After {@code shutdown()} periodic tasks are
 * cancelled, and delayed ones still run unless the pool was built with {@code cancelTimersOnShutdown()}.
 */
public interface ScheduledPool extends Pool, ListeningScheduledExecutorService {

    /** Like {@link #scheduleAtFixedRate(Runnable, Duration, Duration)}, which halts after a failure. */
    ListenableScheduledFuture<?> scheduleAtFixedRate(
            Runnable task, Duration initialDelay, Duration period, AfterFailure afterFailure);

    /** Like {@link #scheduleWithFixedDelay(Runnable, Duration, Duration)}, which halts after a failure. */
    ListenableScheduledFuture<?> scheduleWithFixedDelay(
            Runnable task, Duration initialDelay, Duration delay, AfterFailure afterFailure);

    /** The time of day as this pool's timers see it: the builder's {@code ManualClock}, or else the system's clock. */
    Clock clock();
}

package dev.sluice;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.sluice.internal.time.ManualTime;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A clock for tests. A pool that is {@linkplain Sluice.Builder#clock built on it} fires timers and deadlines, and lets idle
 * threads exit, only when the clock is advanced. It affects no other pool, so tests can run in parallel.
 *
 * <pre>{@code
 * ManualClock clock = new ManualClock();
 * ScheduledPool jobs = Sluice.builder("jobs").clock(clock).buildScheduled();
 * jobs.scheduleAtFixedRate(report, Duration.ofHours(1), Duration.ofHours(1));
 * clock.advance(Duration.ofDays(7));   // returns after the 168th run
 * }</pre>
 *
 * <p>It is also a {@link Clock} in UTC, so the code under test can read the same time.
 */
public final class ManualClock extends Clock {

    /** Leaves room in a {@code long} of nanoseconds for the longest timeouts that are not "for ever". */
    private static final Duration LONGEST = Duration.ofDays(200 * 365);

    final ManualTime time;

    private final Instant start;
    private final Duration realTimeLimit;
    private final List<PoolImpl> pools = new CopyOnWriteArrayList<>();
    private final Lock advancing = new ReentrantLock();

    /** Starts at midnight UTC on 1 January 2000, with a real-time limit of ten seconds. */
    public ManualClock() {
        this(Instant.parse("2000-01-01T00:00:00Z"));
    }

    /** Starts at {@code start}, with a real-time limit of ten seconds. */
    public ManualClock(Instant start) {
        this(start, Duration.ofSeconds(10));
    }

    /** @param realTimeLimit how long {@link #advance} waits for the tasks that come due at one moment */
    public ManualClock(Instant start, Duration realTimeLimit) {
        this.start = requireNonNull(start, "start is null. Give an instant, or use new ManualClock().");
        this.realTimeLimit = requireNonNull(realTimeLimit, "realTimeLimit is null. Give a duration.");
        checkArgument(
                realTimeLimit.compareTo(Duration.ZERO) > 0,
                "realTimeLimit is %s, but must be positive. Give longer than your slowest task takes.",
                realTimeLimit);
        time = new ManualTime(NANOSECONDS.convert(Duration.between(Instant.EPOCH, start)));
    }

    void add(PoolImpl pool) {
        pools.add(pool);
        pool.atTermination(() -> pools.remove(pool));
    }

    /**
     * Moves the time on, and stops at each timer and deadline on the way until all that it set off has finished. That
     * includes the tasks that those tasks submit or schedule.
     *
     * <p>It first waits for the tasks that were submitted before the call. One that stays blocked for a tenth of a
     * second is left to go on blocking, so that a test can let its deadline pass.
     *
     * @throws IllegalStateException with a dump of the pools, if a task has not finished within the real-time limit.
     *     Also if called from a task of one of its pools.
     */
    public void advance(Duration duration) {
        RestDetector detector = new RestDetector(time, pools, realTimeLimit, this);
        advancing.lock();
        try {
            long target = time.elapsed() + checkedNanos(duration);
            detector.awaitEarlierTasks();
            while (time.elapsed() < target) {
                time.stepTowards(target);
                detector.awaitRest();
            }
            detector.awaitDueTasks();
        } finally {
            advancing.unlock();
        }
    }

    /**
     * Moves the time on in one jump, as a long pause of the JVM would, and waits for nothing. A task may call this to
     * seem to take that long.
     */
    public void skip(Duration duration) {
        time.skip(checkedNanos(duration));
    }

    private long checkedNanos(Duration duration) {
        requireNonNull(duration, "duration is null. Give one, such as Duration.ofHours(1).");
        checkArgument(
                !duration.isNegative() && duration.compareTo(LONGEST.minusNanos(time.elapsed())) <= 0,
                "duration is %s, but must not be negative, nor take the clock more than 200 years past its start.",
                duration);
        return duration.toNanos();
    }

    @Override
    public Instant instant() {
        return start.plusNanos(time.elapsed());
    }

    @Override
    public ZoneId getZone() {
        return ZoneOffset.UTC;
    }

    /** A view of this clock in another zone. It moves when this one does. */
    @Override
    @SuppressWarnings("UnnecessaryMethodReference") // Calling this class's withZone would recurse.
    public Clock withZone(ZoneId zone) {
        InstantSource source = this::instant;
        return source.withZone(zone);
    }

    @Override
    public String toString() {
        return "ManualClock[" + instant() + "]";
    }
}

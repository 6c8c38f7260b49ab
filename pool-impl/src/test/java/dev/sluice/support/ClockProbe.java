package dev.sluice.support;

import static dev.sluice.support.Fixture.eventually;

import dev.sluice.Internals;
import dev.sluice.ManualClock;
import dev.sluice.internal.util.Platform;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Watches how a pool uses a {@link ManualClock}: its reads, parks and wake-ups. It keeps no time of its own. Here the waits
 * of every thread follow the clock, the test's too, so that a caller's timeout can be tested without waiting for it.
 */
public final class ClockProbe implements Platform {

    private final ManualClock clock = new ManualClock(Instant.EPOCH);
    private final Platform time = Internals.platformOf(clock);
    private final AtomicLong reads = new AtomicLong();
    private final AtomicLong parks = new AtomicLong();
    private final Map<Thread, Long> parkedThreads = new ConcurrentHashMap<>();

    private final Map<String, Duration> lastParks = new ConcurrentHashMap<>();
    private volatile Runnable beforeRead = () -> {};
    private volatile Consumer<Thread> beforeUnpark = thread -> {};
    private volatile boolean holding;
    private volatile boolean spinsAllowed;

    /** A spin reads the clock, and so shows in {@link #reads}. */
    public void allowSpins() {
        spinsAllowed = true;
    }

    /** Has each thread that reads the clock run {@code hook} first. */
    public void beforeRead(Runnable hook) {
        beforeRead = hook;
    }

    /** Has each thread that unparks another pass it to {@code hook} first. */
    public void beforeUnpark(Consumer<Thread> hook) {
        beforeUnpark = hook;
    }

    /** Waits for nothing, since most tests keep tasks blocked while time passes. */
    public void advance(Duration duration) {
        clock.skip(duration);
    }

    /** From now on a signalled thread stays parked, as if it could not get a processor. */
    public void holdWakeUps() {
        holding = true;
    }

    public void awaitParked(int threads) {
        eventually()
                .until(() -> parkedThreads.keySet().stream()
                                .filter(thread -> thread.getState() == Thread.State.WAITING)
                                .count()
                        == threads);
    }

    public long parkedWithTimeout() {
        return parkedThreads.values().stream().filter(nanos -> nanos != FOREVER).count();
    }

    /** The timeout of the named thread's last park; a day if it has not parked. Only here does a wrong one show. */
    public Duration lastPark(String threadName) {
        return lastParks.getOrDefault(threadName, Duration.ofDays(1));
    }

    public boolean isParked(Thread thread) {
        return parkedThreads.containsKey(thread);
    }

    public long reads() {
        return reads.get();
    }

    public long parks() {
        return parks.get();
    }

    @Override
    public long nanoTime() {
        reads.incrementAndGet();
        time.track(Thread.currentThread());
        beforeRead.run();
        return time.nanoTime();
    }

    @Override
    public void park(Object blocker, long nanos) {
        parks.incrementAndGet();
        lastParks.put(Thread.currentThread().getName(), Duration.ofNanos(nanos));
        parkedThreads.put(Thread.currentThread(), nanos);
        time.track(Thread.currentThread());
        time.park(blocker, nanos);
        parkedThreads.remove(Thread.currentThread());
    }

    @Override
    public void unpark(Thread thread) {
        beforeUnpark.accept(thread);
        if (!holding) {
            parkedThreads.remove(thread);
            time.unpark(thread);
        }
    }

    @Override
    public void yieldNow() {
        Platform.system().yieldNow();
    }

    @Override
    public boolean canSpin() {
        return spinsAllowed;
    }
}

package dev.sluice.support;

import static dev.sluice.support.Fixture.eventually;

import dev.sluice.internal.util.Platform;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** A platform whose time moves only when a test says so. Threads really park. */
public final class FakeClock implements Platform {

    /** Just short of overflow, so that any comparison of deadlines shows up. */
    private final AtomicLong now = new AtomicLong(Long.MAX_VALUE - 1_000);

    private final AtomicLong reads = new AtomicLong();
    private final AtomicLong parks = new AtomicLong();
    private final Map<Thread, Long> parkedThreads = new ConcurrentHashMap<>();
    private final Set<Thread> readers = ConcurrentHashMap.newKeySet();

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

    public void advance(Duration time) {
        now.addAndGet(time.toNanos());
        // Everybody who has read the time, since one of them may be just about to park on the strength of it.
        readers.forEach(LockSupport::unpark);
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
        readers.add(Thread.currentThread());
        beforeRead.run();
        return now.get();
    }

    @Override
    public void park(Object blocker, long nanos) {
        parks.incrementAndGet();
        lastParks.put(Thread.currentThread().getName(), Duration.ofNanos(nanos));
        parkedThreads.put(Thread.currentThread(), nanos);
        LockSupport.park(blocker);
        parkedThreads.remove(Thread.currentThread());
    }

    @Override
    public void unpark(Thread thread) {
        beforeUnpark.accept(thread);
        if (!holding) {
            parkedThreads.remove(thread);
            LockSupport.unpark(thread);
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

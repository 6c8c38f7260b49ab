package dev.sluice.internal.time;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import dev.sluice.internal.util.Backoff;
import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.Log.Message;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.wait.AdaptiveSpinner;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Fires alarms, on a thread that exists only while there are any.
 *
 * <p>Invariants:
 *
 * <ol>
 *   <li>The thread sets the time of its next scan, or retires, with all the {@link WheelStripes} locked. Whoever adds
 *       an alarm reads both under its stripe's lock, and so wakes the thread in time or starts another.
 *   <li>A thread is started under all the locks too, so a close either sees it or keeps it from starting.
 *   <li>The thread survives any error: it pauses, and scans again.
 * </ol>
 */
public final class AlarmScheduler {

    /** How many due alarms are taken under one hold of the locks. */
    private static final int BATCH = 64;

    /** The index of a cancelled alarm, so that a cancel that comes before {@link #add} still takes effect. */
    private static final int CANCELLED = -1;

    private static final Message FIRE_FAILED = new Message("a timer or deadline could not be acted on");

    private final WheelStripes wheels;

    /** Separate from the stripes' locks, since the factory is users' code and may be slow. */
    private final ReentrantLock startLock = new ReentrantLock();

    private final String threadName;
    private final ThreadFactory factory;
    private final Runnable onThreadStart;
    private final Platform platform;
    private final long origin;

    /** The threads that may be alive: one that has retired can outlive its successor. */
    private final List<Thread> started = new ArrayList<>();

    private volatile @Nullable Thread current;
    private volatile boolean closed;
    private volatile boolean closesWhenEmpty;

    public AlarmScheduler(String threadName, ThreadFactory factory, Runnable onThreadStart, AdaptiveSpinner spinner) {
        this.onThreadStart = onThreadStart;
        this.threadName = threadName;
        this.factory = factory;
        platform = spinner.platform();
        wheels = new WheelStripes(spinner);
        origin = platform.nanoTime();
    }

    /** Nanoseconds since this was made, which unlike the system's can be compared without overflow. */
    public long now() {
        return platform.nanoTime() - origin;
    }

    public long after(long nanos) {
        return LongMath.saturatedAdd(now(), Math.max(0, nanos));
    }

    /** Reads the platform's clock. */
    public long nanoTime() {
        return platform.nanoTime();
    }

    /** A reading of the platform's clock, in this one's time. */
    public long at(long nanoTime) {
        return nanoTime - origin;
    }

    /** The stripe for an alarm that the calling thread is making. It is made now, so a cancel need not allocate. */
    public int stripe() {
        int stripe = platform.stripe();
        wheels.of(stripe);
        return stripe;
    }

    /** How many alarms are set. It takes no lock. */
    public long size() {
        List<WheelStripe> all = wheels.all();
        long size = 0;
        for (int i = 0; i < all.size(); i++) {
            size += all.get(i).size();
        }
        return size;
    }

    /** Sets {@code alarm} unless it is set, or returns false if it has been cancelled. If this throws, it is not set. */
    public boolean add(Alarm alarm) {
        Thread thread;
        boolean sooner;
        WheelStripe wheel = wheels.of(alarm.stripe());
        wheel.lock.lock();
        try {
            if (alarm.indexInBucket() == CANCELLED) {
                return false;
            }
            if (alarm.bucket() != null) { // A task that one pool forwards to another is accepted by both.
                return true;
            }
            sooner = wheel.add(alarm);
            thread = current;
        } finally {
            wheel.lock.unlock();
        }
        if (thread != null && sooner) {
            platform.unpark(thread);
        }
        return true;
    }

    /** Sets {@code alarm} for {@code time} unless it is set for sooner, or returns false if it has been cancelled. */
    boolean bringForward(SharedAlarm alarm, long time) {
        boolean sooner = false;
        WheelStripe wheel = wheels.of(alarm.stripe());
        wheel.lock.lock();
        try {
            if (alarm.indexInBucket() == CANCELLED) {
                return false;
            }
            sooner = time < alarm.setFor && wheel.move(alarm, time);
            return true;
        } finally {
            Thread thread = current;
            wheel.lock.unlock();
            if (thread != null && sooner) {
                platform.unpark(thread);
            }
        }
    }

    /** Starts a thread if there is none, or throws the reason why that cannot be done. */
    public void ensureThread() {
        if (current == null) {
            start();
        }
    }

    /** Makes sure that {@code alarm} is never set again, and returns whether this call kept it from firing. */
    public boolean cancel(Alarm alarm) {
        return remove(alarm, true);
    }

    /** Like {@link #cancel}, but the alarm can be set again. */
    public boolean unschedule(Alarm alarm) {
        return remove(alarm, false);
    }

    private boolean remove(Alarm alarm, boolean permanently) {
        boolean removed;
        Thread idle;
        WheelStripe wheel = wheels.of(alarm.stripe());
        wheel.lock.lock();
        try {
            removed = wheel.remove(alarm);
            if (alarm instanceof SharedAlarm shared) {
                shared.setFor = SharedAlarm.NOT_SET;
            }
            if (permanently) {
                alarm.moveTo(null, CANCELLED);
            }
            idle = removed && wheel.requestScanIfEmptied() ? current : null;
        } finally {
            wheel.lock.unlock();
        }
        if (idle != null) {
            platform.unpark(idle);
        }
        return removed;
    }

    /** The alarms that are set, in no particular order. */
    public List<Alarm> alarms() {
        return wheels.withAllLocked(() ->
                wheels.all().stream().flatMap(wheel -> wheel.alarms().stream()).toList());
    }

    /** Tells the thread to exit, and starts no other. */
    public void close() {
        closed = true;
        wakeThread();
    }

    /** From now on the thread exits as soon as no alarm is set. */
    public void closeWhenEmpty() {
        closesWhenEmpty = true;
        wakeThread();
    }

    private void wakeThread() {
        wheels.withAllLocked(() -> Optional.ofNullable(current)).ifPresent(platform::unpark); // Invariant 2.
    }

    /** After a close: the threads that may be alive, less one that stays for an alarm. */
    public List<Thread> exitingThreads() {
        return wheels.withAllLocked(() -> {
            List<Thread> exiting = new ArrayList<>(started);
            if (!closed && size() > 0) {
                exiting.remove(current);
            }
            return exiting;
        });
    }

    private void start() {
        startLock.lock();
        try {
            if (current == null && !closed) {
                Thread thread = requireNonNull(factory.newThread(this::work), "the thread factory returned null");
                thread.setName(threadName);
                wheels.withAllLocked(() -> startUnlessClosed(thread)); // Invariant 2.
            }
        } finally {
            startLock.unlock();
        }
    }

    private boolean startUnlessClosed(Thread thread) {
        boolean wanted = current == null && !closed;
        if (wanted) {
            started.removeIf(earlier -> !earlier.isAlive());
            started.add(thread);
            thread.start();
            current = thread; // Only now, so that nobody counts on a thread that fails to start.
        }
        return wanted;
    }

    private void work() {
        while (true) {
            try {
                onThreadStart.run();
                scanUntilRetired();
                return;
            } catch (Error noMemory) {
                Backoff.afterError();
            }
        }
    }

    private void scanUntilRetired() {
        @Nullable Alarm[] due = new Alarm[BATCH];
        wheels.withAllLocked(() -> true); // Waits until the starter has set the current thread.
        while (current == Thread.currentThread()) {
            long remaining = fireDue(due) - now();
            if (remaining > 0 && !closed) {
                Thread.interrupted(); // Or the park would return at once, for ever.
                platform.park(this, remaining);
            }
        }
    }

    /** Fires a batch of the alarms that are due, and returns when to scan again. */
    private long fireDue(@Nullable Alarm[] due) {
        long now = now();
        try {
            return wheels.withAllLocked(() -> {
                int taken = 0;
                while (taken < BATCH && (due[taken] = wheels.pollDue(now)) != null) {
                    taken++;
                }
                return planNextScan(now, taken > 0);
            });
        } finally {
            for (int i = 0; i < BATCH && due[i] != null; i++) {
                fire(requireNonNull(due[i]));
                due[i] = null;
            }
        }
    }

    private long planNextScan(long now, boolean moreMayBeDue) {
        boolean retires = true;
        long wanted = Long.MAX_VALUE;
        for (WheelStripe wheel : wheels.all()) {
            OptionalLong next = wheel.onScan(now);
            retires &= next.isEmpty();
            wanted = Math.min(wanted, next.orElse(Long.MAX_VALUE));
        }
        retires |= closesWhenEmpty && size() == 0;
        if (retires || closed) {
            current = null;
        }
        long time = retires || moreMayBeDue ? 0 : wanted;
        wheels.all().forEach(wheel -> wheel.setNextScan(time));
        return time;
    }

    private void fire(Alarm alarm) {
        while (true) {
            try {
                alarm.fire();
                return;
            } catch (OutOfMemoryError noMemory) {
                if (closed) {
                    return;
                }
                Backoff.afterError();
            } catch (Throwable thrown) { // The other alarms depend on this thread.
                Log.warn(threadName, FIRE_FAILED, thrown);
                return;
            }
        }
    }
}

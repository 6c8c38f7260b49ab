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
import java.util.OptionalLong;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Rings alarms, on a thread that exists only while there are any.
 *
 * <p>With all the {@link WheelStripes} locked, the thread says when it will next look, or gives up its post if they have stayed
 * empty. Whoever adds an alarm reads both under its dial's lock, and so wakes it in time or starts another.
 *
 * <p>The thread outlives any error: it pauses, and looks again.
 */
public final class AlarmScheduler {

    /** Linux lets a timed sleep overrun by this much, and it nearly always does. So the thread asks for less. */
    private static final long SLACK = 50_000;

    /** How many alarms leave the dials under one hold of the locks. */
    private static final int BATCH = 64;

    /** The last index of a cancelled alarm, so that a cancel which overtakes the setting of it still wins. */
    private static final int CANCELLED = -1;

    private static final Message RING_FAILED = new Message("a timer or deadline could not be acted on");

    private final WheelStripes wheels;

    /** Apart from the dials' locks, since the factory is users' code and may be slow. */
    private final ReentrantLock starting = new ReentrantLock();

    private final String threadName;
    private final ThreadFactory factory;
    private final Runnable onThreadStart;
    private final Platform platform;
    private final long origin;

    /** The threads that may be alive: one that has left its post can outlive its successor. */
    private final List<Thread> started = new ArrayList<>();

    private volatile @Nullable Thread onDuty;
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

    /** A reading of the platform's clock, in this one's time. */
    public long at(long nanoTime) {
        return nanoTime - origin;
    }

    /** For an alarm that the calling thread is making. The dial is made now, so that a cancel need not allocate. */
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

    /** {@link #add} and then {@link #ensureThread}. */
    public boolean schedule(Alarm alarm) {
        boolean set = add(alarm);
        if (set) {
            ensureThread();
        }
        return set;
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
            thread = onDuty;
        } finally {
            wheel.lock.unlock();
        }
        if (thread != null && sooner) {
            platform.unpark(thread);
        }
        return true;
    }

    /** Starts a thread if none is on duty, or throws the reason why that cannot be done. */
    public void ensureThread() {
        if (onDuty == null) {
            start();
        }
    }

    /** Makes sure that {@code alarm} is never set again, and returns whether this call kept it from ringing. */
    public boolean cancel(Alarm alarm) {
        return remove(alarm, true);
    }

    /** Like {@link #cancel}, but the alarm can be set again. */
    public boolean unschedule(Alarm alarm) {
        return remove(alarm, false);
    }

    private boolean remove(Alarm alarm, boolean forGood) {
        boolean removed;
        Thread idle;
        WheelStripe wheel = wheels.of(alarm.stripe());
        wheel.lock.lock();
        try {
            removed = wheel.remove(alarm);
            if (forGood) {
                alarm.moveTo(null, CANCELLED);
            }
            idle = removed && wheel.askForLookIfEmptied() ? onDuty : null;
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

    /** Tells the thread to go, and starts no other. */
    public void close() {
        closed = true;
        wakeThread();
    }

    /** From now on the thread goes as soon as no alarm is set. */
    public void closeWhenEmpty() {
        closesWhenEmpty = true;
        wakeThread();
    }

    private void wakeThread() {
        // Under the locks, where a thread that is being appointed has either been started or will see the change.
        wheels.withAllLocked(() -> onDuty == null ? List.<Thread>of() : List.copyOf(started))
                .forEach(platform::unpark);
    }

    /** After a close: the threads that may be alive, less one that stays for an alarm. */
    public List<Thread> exitingThreads() {
        return wheels.withAllLocked(() -> {
            List<Thread> leaving = new ArrayList<>(started);
            if (!closed && size() > 0) {
                leaving.remove(onDuty);
            }
            return leaving;
        });
    }

    private void start() {
        starting.lock();
        try {
            if (onDuty == null && !closed) {
                Thread thread = requireNonNull(factory.newThread(this::keepTime), "the thread factory returned null");
                thread.setName(threadName);
                wheels.withAllLocked(() -> appoint(thread));
            }
        } finally {
            starting.unlock();
        }
    }

    /** Under the locks, so that {@link #close} either learns of the thread or keeps it from starting. */
    private boolean appoint(Thread thread) {
        boolean wanted = onDuty == null && !closed;
        if (wanted) {
            started.removeIf(earlier -> !earlier.isAlive());
            started.add(thread);
            thread.start();
            onDuty = thread; // Only now, so that nobody counts on a thread that fails to start.
        }
        return wanted;
    }

    private void keepTime() {
        while (true) {
            try {
                onThreadStart.run();
                lookUntilRelieved();
                return;
            } catch (Error noMemory) {
                Backoff.afterError();
            }
        }
    }

    private void lookUntilRelieved() {
        @Nullable Alarm[] due = new Alarm[BATCH];
        wheels.withAllLocked(() -> true); // Waits until it is known whether this thread is on duty.
        while (onDuty == Thread.currentThread()) {
            long remaining = ringDue(due) - now();
            if (remaining > 0 && !closed) {
                Thread.interrupted(); // Or the park would return at once, for ever.
                platform.park(this, remaining > SLACK ? remaining - SLACK : remaining);
            }
        }
    }

    /** Rings a batch of the alarms that are due, and returns when to look again. */
    private long ringDue(@Nullable Alarm[] due) {
        long now = now();
        try {
            return wheels.withAllLocked(() -> {
                int taken = 0;
                while (taken < BATCH && (due[taken] = wheels.pollDue(now)) != null) {
                    taken++;
                }
                return planNextLook(now, taken > 0);
            });
        } finally {
            for (int i = 0; i < BATCH && due[i] != null; i++) {
                ring(requireNonNull(due[i]));
                due[i] = null;
            }
        }
    }

    private long planNextLook(long now, boolean moreMayBeDue) {
        boolean leaves = true;
        long wanted = Long.MAX_VALUE;
        for (WheelStripe wheel : wheels.all()) {
            OptionalLong need = wheel.noteLook(now);
            leaves &= need.isEmpty();
            wanted = Math.min(wanted, need.orElse(Long.MAX_VALUE));
        }
        leaves |= closesWhenEmpty && size() == 0;
        if (leaves || closed) {
            onDuty = null;
        }
        long time = leaves || moreMayBeDue ? 0 : wanted;
        wheels.all().forEach(wheel -> wheel.expectLookAt(time));
        return time;
    }

    private void ring(Alarm alarm) {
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
                Log.warn(threadName, RING_FAILED, thrown);
                return;
            }
        }
    }
}

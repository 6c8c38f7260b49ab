package dev.sluice.internal.time;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import dev.sluice.internal.wait.Platform;
import dev.sluice.internal.wait.ShortLock;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Rings alarms, on a thread that exists only while there are any.
 *
 * <p>Under the lock, the thread says when it will next look, or gives up its post if the wheel has stayed empty. Whoever
 * adds an alarm reads both under the same lock, and so wakes it in time or starts another.
 */
public final class Clockwork {

    /** How long the thread outlives the last alarm, so that one alarm after another does not start a thread each. */
    private static final long LINGER = TimeUnit.SECONDS.toNanos(1);

    /** Linux lets a timed sleep overrun by this much, and it nearly always does. So the thread asks for less. */
    private static final long SLACK = 50_000;

    /** How many alarms leave the wheel under one hold of the lock. */
    private static final int BATCH = 64;

    /** The last index of a cancelled alarm, so that a cancel which overtakes the setting of it still wins. */
    private static final int CANCELLED = -1;

    private final ShortLock lock;

    /** Apart from the lock, since the factory is users' code and may be slow. */
    private final ReentrantLock starting = new ReentrantLock();

    private final Wheel wheel = new Wheel();
    private final AtomicLong size = new AtomicLong();
    private final String threadName;
    private final ThreadFactory factory;
    private final Platform platform;
    private final long origin;

    /** The threads that may be alive: one that has left its post can outlive its successor. */
    private final List<Thread> started = new ArrayList<>();

    private volatile @Nullable Thread onDuty;
    private volatile boolean closed;

    /** When the thread will next look at the wheel; 0 if it is about to. */
    private long nextLook;

    /** The last look that found an alarm, or found that there had been one. */
    private long lastBusy;

    private boolean usedSinceLook;

    public Clockwork(String threadName, ThreadFactory factory, Platform platform) {
        this.threadName = threadName;
        this.factory = factory;
        this.platform = platform;
        lock = new ShortLock(platform);
        origin = platform.nanoTime();
    }

    /** Nanoseconds since this was made, which unlike the system's can be compared without overflow. */
    public long now() {
        return platform.nanoTime() - origin;
    }

    public long after(long nanos) {
        return LongMath.saturatedAdd(now(), Math.max(0, nanos));
    }

    /** How many alarms are set. It takes no lock. */
    public long size() {
        return size.get();
    }

    /**
     * Sets {@code alarm} unless it is set, or returns false if it has been cancelled. If a thread is needed and cannot
     * be started, this throws the reason, and the alarm stays set.
     */
    public boolean set(Alarm alarm) {
        Thread thread;
        boolean sooner;
        lock.lock();
        try {
            if (alarm.indexInPlace() == CANCELLED) {
                return false;
            }
            if (alarm.place() != null) { // A task that one pool forwards to another is accepted by both.
                return true;
            }
            wheel.add(alarm);
            resize(1);
            usedSinceLook = true;
            thread = onDuty;
            sooner = alarm.time() < nextLook;
            if (sooner) {
                nextLook = 0;
            }
        } finally {
            lock.unlock();
        }
        if (thread == null) {
            start();
        } else if (sooner) {
            platform.unpark(thread);
        }
        return true;
    }

    /** Makes sure that {@code alarm} is never set again, and returns whether this call kept it from ringing. */
    public boolean cancel(Alarm alarm) {
        return remove(alarm, true);
    }

    /** Like {@link #cancel}, but the alarm can be set again. */
    public boolean unset(Alarm alarm) {
        return remove(alarm, false);
    }

    private boolean remove(Alarm alarm, boolean forGood) {
        boolean removed;
        Thread idle = null;
        lock.lock();
        try {
            removed = wheel.remove(alarm);
            if (forGood) {
                alarm.moveTo(null, CANCELLED);
            }
            if (removed) {
                resize(-1);
                if (size.getPlain() == 0 && nextLook - lastBusy > LINGER) { // Or it would stay until that alarm's time.
                    nextLook = 0;
                    idle = onDuty;
                }
            }
        } finally {
            lock.unlock();
        }
        if (idle != null) {
            platform.unpark(idle);
        }
        return removed;
    }

    /** The alarms that are set, in no particular order. */
    public List<Alarm> alarms() {
        List<Alarm> alarms;
        lock.lock();
        try {
            alarms = wheel.toList();
        } finally {
            lock.unlock();
        }
        return alarms;
    }

    /** Tells the thread to go, starts no other, and returns those that may still be alive. */
    public List<Thread> close() {
        List<Thread> leaving;
        lock.lock();
        try {
            closed = true;
            leaving = new ArrayList<>(started);
            started.clear();
        } finally {
            lock.unlock();
        }
        leaving.forEach(platform::unpark);
        return leaving;
    }

    /** Opaque, as the lock orders the writers, and a reader outside it only wants a recent figure. */
    private void resize(int delta) {
        size.setOpaque(size.getPlain() + delta);
    }

    private void start() {
        starting.lock();
        try {
            if (onDuty == null && !closed) {
                Thread thread = requireNonNull(factory.newThread(this::keepTime), "the thread factory returned null");
                thread.setName(threadName);
                appoint(thread);
            }
        } finally {
            starting.unlock();
        }
    }

    /** Under the lock, so that {@link #close} either learns of the thread or keeps it from starting. */
    private void appoint(Thread thread) {
        lock.lock();
        try {
            if (onDuty == null && !closed) {
                started.removeIf(earlier -> !earlier.isAlive());
                thread.start();
                started.add(thread);
                onDuty = thread; // Only now, so that nobody counts on a thread that fails to start.
            }
        } finally {
            lock.unlock();
        }
    }

    private void keepTime() {
        lock.lock(); // Waits until it is known whether this thread is on duty.
        lock.unlock();

        while (onDuty == Thread.currentThread()) {
            long wakeAt = ringDue();
            long remaining = wakeAt - now();
            if (remaining > 0 && !closed) {
                Thread.interrupted(); // Or the park would return at once, for ever.
                platform.park(this, remaining > SLACK ? remaining - SLACK : remaining);
            }
        }
    }

    /** Rings a batch of the alarms that are due, and returns when to look again. */
    private long ringDue() {
        List<Alarm> due = new ArrayList<>();
        long wakeAt;
        long now = now();
        lock.lock();
        try {
            boolean wasEmpty = size.get() == 0;
            lastBusy = usedSinceLook ? now : lastBusy;
            usedSinceLook = !wasEmpty;
            for (Alarm alarm = wheel.pollDue(now);
                    alarm != null;
                    alarm = due.size() < BATCH ? wheel.pollDue(now) : null) {
                alarm.leave();
                resize(-1);
                due.add(alarm);
            }
            if (closed || (wasEmpty && now - lastBusy >= LINGER)) {
                onDuty = null;
            }
            wakeAt = !due.isEmpty() ? 0 : wasEmpty ? lastBusy + LINGER : wheel.nextTime();
            nextLook = wakeAt;
        } finally {
            lock.unlock();
        }
        due.forEach(Clockwork::ring);
        return wakeAt;
    }

    private static void ring(Alarm alarm) {
        try {
            alarm.ring();
        } catch (Throwable thrown) { // The other alarms depend on this thread.
            System.getLogger("dev.sluice").log(Level.ERROR, "A timer or deadline could not be acted on", thrown);
        }
    }
}

package dev.sluice.internal.time;

import static java.util.Objects.requireNonNull;

import com.google.common.math.LongMath;
import dev.sluice.internal.wait.Platform;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Rings alarms, on a thread that exists only while there are any.
 *
 * <p>With all the {@link Dials} locked, the thread says when it will next look, or gives up its post if they have stayed
 * empty. Whoever adds an alarm reads both under its dial's lock, and so wakes it in time or starts another.
 */
public final class Clockwork {

    /** Linux lets a timed sleep overrun by this much, and it nearly always does. So the thread asks for less. */
    private static final long SLACK = 50_000;

    /** How many alarms leave the dials under one hold of the locks. */
    private static final int BATCH = 64;

    /** The last index of a cancelled alarm, so that a cancel which overtakes the setting of it still wins. */
    private static final int CANCELLED = -1;

    private final Dials dials;

    /** Apart from the dials' locks, since the factory is users' code and may be slow. */
    private final ReentrantLock starting = new ReentrantLock();

    private final String threadName;
    private final ThreadFactory factory;
    private final Platform platform;
    private final long origin;

    /** The threads that may be alive: one that has left its post can outlive its successor. */
    private final List<Thread> started = new ArrayList<>();

    private volatile @Nullable Thread onDuty;
    private volatile boolean closed;

    public Clockwork(String threadName, ThreadFactory factory, Platform platform) {
        this.threadName = threadName;
        this.factory = factory;
        this.platform = platform;
        dials = new Dials(platform);
        origin = platform.nanoTime();
    }

    /** Nanoseconds since this was made, which unlike the system's can be compared without overflow. */
    public long now() {
        return platform.nanoTime() - origin;
    }

    public long after(long nanos) {
        return LongMath.saturatedAdd(now(), Math.max(0, nanos));
    }

    /** For an alarm that the calling thread is making. */
    public int stripe() {
        return platform.stripe();
    }

    /** How many alarms are set. It takes no lock. */
    public long size() {
        return dials.all().stream().mapToLong(Dial::size).sum();
    }

    /**
     * Sets {@code alarm} unless it is set, or returns false if it has been cancelled. If a thread is needed and cannot
     * be started, this throws the reason, and the alarm stays set.
     */
    public boolean set(Alarm alarm) {
        Thread thread;
        boolean sooner;
        Dial dial = dials.of(alarm);
        dial.lock.lock();
        try {
            if (alarm.indexInPlace() == CANCELLED) {
                return false;
            }
            if (alarm.place() != null) { // A task that one pool forwards to another is accepted by both.
                return true;
            }
            sooner = dial.add(alarm);
            thread = onDuty;
        } finally {
            dial.lock.unlock();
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
        Thread idle;
        Dial dial = dials.of(alarm);
        dial.lock.lock();
        try {
            removed = dial.remove(alarm);
            if (forGood) {
                alarm.moveTo(null, CANCELLED);
            }
            idle = removed && dial.askForLookIfEmptied() ? onDuty : null;
        } finally {
            dial.lock.unlock();
        }
        if (idle != null) {
            platform.unpark(idle);
        }
        return removed;
    }

    /** The alarms that are set, in no particular order. */
    public List<Alarm> alarms() {
        return dials.withAllLocked(() ->
                dials.all().stream().flatMap(dial -> dial.alarms().stream()).toList());
    }

    /** Tells the thread to go, starts no other, and returns those that may still be alive. */
    public List<Thread> close() {
        List<Thread> leaving = dials.withAllLocked(() -> {
            closed = true;
            List<Thread> alive = List.copyOf(started);
            started.clear();
            return alive;
        });
        leaving.forEach(platform::unpark);
        return leaving;
    }

    private void start() {
        starting.lock();
        try {
            if (onDuty == null && !closed) {
                Thread thread = requireNonNull(factory.newThread(this::keepTime), "the thread factory returned null");
                thread.setName(threadName);
                dials.withAllLocked(() -> appoint(thread));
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
            thread.start();
            started.add(thread);
            onDuty = thread; // Only now, so that nobody counts on a thread that fails to start.
        }
        return wanted;
    }

    private void keepTime() {
        dials.withAllLocked(() -> true); // Waits until it is known whether this thread is on duty.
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
        long now = now();
        long wakeAt = dials.withAllLocked(() -> {
            for (Alarm alarm = dials.pollDue(now);
                    alarm != null;
                    alarm = due.size() < BATCH ? dials.pollDue(now) : null) {
                alarm.leave();
                due.add(alarm);
            }
            return planNextLook(now, !due.isEmpty());
        });
        due.forEach(Clockwork::ring);
        return wakeAt;
    }

    private long planNextLook(long now, boolean moreMayBeDue) {
        boolean leaves = true;
        long wanted = Long.MAX_VALUE;
        for (Dial dial : dials.all()) {
            OptionalLong need = dial.noteLook(now);
            leaves &= need.isEmpty();
            wanted = Math.min(wanted, need.orElse(Long.MAX_VALUE));
        }
        if (leaves || closed) {
            onDuty = null;
        }
        long time = leaves || moreMayBeDue ? 0 : wanted;
        dials.all().forEach(dial -> dial.expectLookAt(time));
        return time;
    }

    private static void ring(Alarm alarm) {
        try {
            alarm.ring();
        } catch (Throwable thrown) { // The other alarms depend on this thread.
            System.getLogger("dev.sluice").log(Level.ERROR, "A timer or deadline could not be acted on", thrown);
        }
    }
}

package dev.sluice.internal.time;

import dev.sluice.internal.wait.Courtesy;
import dev.sluice.internal.wait.Flow;
import dev.sluice.internal.wait.PaddedLongs;
import dev.sluice.internal.wait.Platform;
import dev.sluice.internal.wait.ShortLock;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One stripe of a {@link Clockwork}'s alarms. All but {@link #size} needs its lock. */
final class Dial {

    /** How long the thread outlives the last alarm, so that one alarm after another does not start a thread each. */
    private static final long LINGER = TimeUnit.SECONDS.toNanos(1);

    /** The last index of a cancelled alarm, so that a cancel which overtakes the setting of it still wins. */
    private static final int CANCELLED = -1;

    private static final int ADDED = 0;
    private static final int REMOVED = 1;

    /** Opaque, as the lock orders the writers, and a reader outside it only wants a recent figure. */
    private final PaddedLongs counts = new PaddedLongs(2);

    private final Wheel wheel = new Wheel();
    private final ShortLock lock;
    private final Runnable standAside;

    /** When the thread will next look; 0 if it is about to. */
    private long nextLook = Long.MAX_VALUE;

    /** The last look that found an alarm, or found that there had been one. */
    private long lastBusy;

    private long removedAtLastLook;

    Dial(Platform platform, BooleanSupplier mayNap) {
        lock = new ShortLock(platform);
        Courtesy courtesy =
                new Courtesy(platform, new Flow(() -> counts.getOpaque(ADDED) + counts.getOpaque(REMOVED), this::size));
        standAside = () -> courtesy.standAsideBriefly(mayNap);
    }

    /** Two threads that take the lock by turns trade the wheel's cache lines, and do a third of what one does alone. */
    void lock() {
        lock.lock(standAside);
    }

    void lockPromptly() {
        lock.lock();
    }

    void unlock() {
        lock.unlock();
    }

    static boolean isCancelled(Alarm alarm) {
        return alarm.indexInPlace() == CANCELLED;
    }

    static void markCancelled(Alarm alarm) {
        alarm.moveTo(null, CANCELLED);
    }

    /** Returns whether the thread must be woken to look sooner. */
    boolean add(Alarm alarm) {
        wheel.add(alarm);
        count(ADDED);
        return lookSoonerIf(alarm.time() < nextLook);
    }

    /** Returns false if {@code alarm} was not set. */
    boolean remove(Alarm alarm) {
        boolean removed = wheel.remove(alarm);
        if (removed) {
            count(REMOVED);
        }
        return removed;
    }

    /** After a removal: whether the thread must be woken, or it would stay until the time of an alarm that has gone. */
    boolean mayLetThreadGo() {
        return lookSoonerIf(size() == 0 && nextLook - lastBusy > LINGER);
    }

    private boolean lookSoonerIf(boolean needed) {
        if (needed) {
            nextLook = 0;
        }
        return needed;
    }

    /** A time before which nothing here is due. */
    long nextTime() {
        return wheel.nextTime();
    }

    @Nullable
    Alarm pollDue(long now) {
        Alarm due = wheel.pollDue(now);
        if (due != null) {
            count(REMOVED);
        }
        return due;
    }

    /** Notes a look by the thread, and returns whether this has stayed empty for long enough to do without it. */
    boolean isIdleAt(long now) {
        if (counts.getOpaque(ADDED) > removedAtLastLook) {
            lastBusy = now;
        }
        removedAtLastLook = counts.getOpaque(REMOVED);
        return now - lastBusy >= LINGER;
    }

    /** When one that is not idle needs the next look. */
    long wantsLookAt() {
        return size() == 0 ? lastBusy + LINGER : wheel.nextTime();
    }

    void expectLookAt(long time) {
        nextLook = time;
    }

    List<Alarm> alarms() {
        return wheel.toList();
    }

    /** Additions are read first, so that without the lock this errs low. */
    long size() {
        long added = counts.getOpaque(ADDED);
        return Math.max(0, added - counts.getOpaque(REMOVED));
    }

    private void count(int change) {
        counts.setOpaque(change, counts.getOpaque(change) + 1);
    }
}

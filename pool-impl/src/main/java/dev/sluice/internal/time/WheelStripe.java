package dev.sluice.internal.time;

import dev.sluice.internal.util.PaddedLong;
import dev.sluice.internal.wait.AdaptiveSpinner;
import dev.sluice.internal.wait.SpinParkLock;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One stripe of an {@link AlarmScheduler}'s alarms, and when to scan it. All but {@link #size} needs the lock. */
final class WheelStripe {

    /** How long the thread outlives the last alarm, so that one alarm after another does not start a thread each. */
    private static final long KEEP_ALIVE_NANOS = TimeUnit.SECONDS.toNanos(1);

    final SpinParkLock lock;

    /** Opaque, as the lock orders the writers, and a reader outside it only wants a recent figure. */
    private final PaddedLong size = new PaddedLong();

    private final TimerWheel wheel = new TimerWheel();

    /** When the thread will next scan; 0 if it is about to. */
    private long nextScan = Long.MAX_VALUE;

    /** The time of the last scan that found an alarm, or found that one had been removed. */
    private long lastBusy;

    private boolean removedSinceScan;

    WheelStripe(AdaptiveSpinner spinner) {
        lock = new SpinParkLock(spinner);
    }

    /** Returns whether the caller must wake the thread, to scan sooner. */
    boolean add(Alarm alarm) {
        wheel.add(alarm);
        size.setOpaque(size() + 1);
        return requestScanIf(alarm.time() < nextScan);
    }

    /** Like {@link #add}, for an alarm that may be set already. If there is no memory, this tries its old time. */
    boolean move(SharedAlarm alarm, long time) {
        long oldTime = alarm.setFor;
        boolean wasSet = remove(alarm);
        try {
            return addAt(alarm, time);
        } catch (Error noMemory) {
            if (wasSet) {
                addAt(alarm, oldTime); // Others count on that time.
            }
            throw noMemory;
        }
    }

    private boolean addAt(SharedAlarm alarm, long time) {
        alarm.setFor = SharedAlarm.NOT_SET; // It stays so if the next step throws.
        alarm.setTime(time);
        boolean sooner = add(alarm);
        alarm.setFor = time;
        return sooner;
    }

    /** Returns false if {@code alarm} was not set. */
    boolean remove(Alarm alarm) {
        boolean removed = wheel.remove(alarm);
        if (removed) {
            recordRemoval();
        }
        return removed;
    }

    /** Returns whether the caller must wake the thread, which would else stay until a removed alarm's time. */
    boolean requestScanIfEmptied() {
        return requestScanIf(size() == 0 && nextScan - lastBusy > KEEP_ALIVE_NANOS);
    }

    private boolean requestScanIf(boolean needed) {
        if (needed) {
            nextScan = 0;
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
            recordRemoval();
        }
        return due;
    }

    /** Returns when this needs the next scan, or nothing once it has stayed empty for long enough. */
    OptionalLong onScan(long now) {
        lastBusy = size() > 0 || removedSinceScan ? now : lastBusy;
        // Where alarms come and go, one scan a second saves a wake-up each time that the last one is removed.
        long latest = size() == 0 || removedSinceScan ? lastBusy + KEEP_ALIVE_NANOS : Long.MAX_VALUE;
        removedSinceScan = false;
        return latest <= now ? OptionalLong.empty() : OptionalLong.of(Math.min(latest, wheel.nextTime()));
    }

    void setNextScan(long time) {
        nextScan = time;
    }

    List<Alarm> alarms() {
        return wheel.toList();
    }

    long size() {
        return size.getOpaque();
    }

    private void recordRemoval() {
        size.setOpaque(size() - 1);
        // Written only if it changes, since this object may share a cache line with another stripe's.
        if (!removedSinceScan) {
            removedSinceScan = true;
        }
    }
}

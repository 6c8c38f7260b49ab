package dev.sluice.internal.time;

import dev.sluice.internal.util.PaddedLong;
import dev.sluice.internal.wait.AdaptiveSpinner;
import dev.sluice.internal.wait.SpinParkLock;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One stripe of a {@link AlarmScheduler}'s alarms, and what they need of its thread. All but {@link #size} needs the lock. */
final class WheelStripe {

    /** How long the thread outlives the last alarm, so that one alarm after another does not start a thread each. */
    private static final long LINGER = TimeUnit.SECONDS.toNanos(1);

    final SpinParkLock lock;

    /** Opaque, as the lock orders the writers, and a reader outside it only wants a recent figure. */
    private final PaddedLong size = new PaddedLong();

    private final TimerWheel wheel = new TimerWheel();

    /** When the thread will next look; 0 if it is about to. */
    private long nextLook = Long.MAX_VALUE;

    /** The last look that found an alarm, or found that there had been one. */
    private long lastBusy;

    private boolean removedSinceLook;

    WheelStripe(AdaptiveSpinner spinner) {
        lock = new SpinParkLock(spinner);
    }

    /** Returns whether the caller must wake the thread, to look sooner. */
    boolean add(Alarm alarm) {
        wheel.add(alarm);
        size.setOpaque(size() + 1);
        return askForLookIf(alarm.time() < nextLook);
    }

    /** Returns false if {@code alarm} was not set. */
    boolean remove(Alarm alarm) {
        boolean removed = wheel.remove(alarm);
        if (removed) {
            countRemoval();
        }
        return removed;
    }

    /** Returns whether the caller must wake the thread, which would else stay until the time of an alarm that has gone. */
    boolean askForLookIfEmptied() {
        return askForLookIf(size() == 0 && nextLook - lastBusy > LINGER);
    }

    private boolean askForLookIf(boolean needed) {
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
            countRemoval();
        }
        return due;
    }

    /** Returns when this needs the next look, or nothing once it has stayed empty for long enough. */
    OptionalLong noteLook(long now) {
        lastBusy = size() > 0 || removedSinceLook ? now : lastBusy;
        // Where alarms come and go, one look a second saves a wake-up each time that the last one goes.
        long latest = size() == 0 || removedSinceLook ? lastBusy + LINGER : Long.MAX_VALUE;
        removedSinceLook = false;
        return latest <= now ? OptionalLong.empty() : OptionalLong.of(Math.min(latest, wheel.nextTime()));
    }

    void expectLookAt(long time) {
        nextLook = time;
    }

    List<Alarm> alarms() {
        return wheel.toList();
    }

    long size() {
        return size.getOpaque();
    }

    private void countRemoval() {
        size.setOpaque(size() - 1);
        if (!removedSinceLook) { // Not written otherwise, since this object may share a cache line with another dial's.
            removedSinceLook = true;
        }
    }
}

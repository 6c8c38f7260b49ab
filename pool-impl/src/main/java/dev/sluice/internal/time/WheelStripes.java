package dev.sluice.internal.time;

import com.google.common.collect.ImmutableList;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.wait.AdaptiveSpinner;
import dev.sluice.internal.wait.SpinParkLock;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A {@link WheelStripe} for each stripe of threads that has set an alarm. Setting and cancelling lock only the alarm's
 * own stripe. {@link #withAllLocked} locks them all, in order, and keeps any other from being made meanwhile.
 */
final class WheelStripes {

    private final AtomicReferenceArray<@Nullable WheelStripe> byStripe;
    private final SpinParkLock creationLock;
    private final AdaptiveSpinner spinner;
    private volatile ImmutableList<WheelStripe> all = ImmutableList.of();

    WheelStripes(AdaptiveSpinner spinner) {
        this.spinner = spinner;
        byStripe = new AtomicReferenceArray<>(spinner.platform().stripes());
        creationLock = new SpinParkLock(spinner);
    }

    WheelStripe of(int stripe) {
        WheelStripe wheel = byStripe.get(stripe);
        return wheel != null ? wheel : make(stripe);
    }

    private WheelStripe make(int stripe) {
        StackSpace.check();
        creationLock.lock();
        try {
            WheelStripe wheel = byStripe.get(stripe);
            if (wheel == null) {
                wheel = new WheelStripe(spinner);
                all = ImmutableList.<WheelStripe>builder()
                        .addAll(all)
                        .add(wheel)
                        .build();
                byStripe.set(stripe, wheel);
            }
            return wheel;
        } finally {
            creationLock.unlock();
        }
    }

    List<WheelStripe> all() {
        return all;
    }

    <T> T withAllLocked(Supplier<T> action) {
        return lockFrom(creationLock, 0, action);
    }

    private <T> T lockFrom(SpinParkLock lock, int next, Supplier<T> action) {
        lock.lock();
        try {
            return next == all.size() ? action.get() : lockFrom(all.get(next).lock, next + 1, action);
        } finally {
            lock.unlock();
        }
    }

    /** With all locked: takes out the earliest alarm of any stripe, if it is due. */
    @Nullable
    Alarm pollDue(long now) {
        while (true) {
            WheelStripe first = null;
            long firstTime = Long.MAX_VALUE;
            long secondTime = Long.MAX_VALUE;
            for (WheelStripe wheel : all) {
                long time = wheel.nextTime();
                secondTime = Math.min(secondTime, Math.max(time, firstTime));
                if (time < firstTime) {
                    first = wheel;
                    firstTime = time;
                }
            }
            if (first == null || firstTime > now) {
                return null;
            }
            // Its time may be that of a removed alarm. Then this finds nothing, but corrects the time.
            Alarm due = first.pollDue(Math.min(now, secondTime));
            if (due != null) {
                return due;
            }
        }
    }
}

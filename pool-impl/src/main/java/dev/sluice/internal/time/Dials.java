package dev.sluice.internal.time;

import com.google.common.collect.ImmutableList;
import dev.sluice.internal.wait.Headroom;
import dev.sluice.internal.wait.Platform;
import dev.sluice.internal.wait.ShortLock;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Dial} for each stripe of threads that has set an alarm. Setting and cancelling lock only the alarm's own
 * dial. Whoever needs the whole locks them all, in order, and keeps any other from being made meanwhile.
 */
final class Dials {

    private final AtomicReferenceArray<@Nullable Dial> byStripe;
    private final ShortLock making;
    private final Platform platform;
    private volatile ImmutableList<Dial> all = ImmutableList.of();

    Dials(Platform platform) {
        this.platform = platform;
        byStripe = new AtomicReferenceArray<>(platform.stripes());
        making = new ShortLock(platform);
    }

    Dial of(int stripe) {
        Dial dial = byStripe.get(stripe);
        return dial != null ? dial : make(stripe);
    }

    private Dial make(int stripe) {
        Headroom.check();
        making.lock();
        try {
            Dial dial = byStripe.get(stripe);
            if (dial == null) {
                dial = new Dial(platform);
                all = ImmutableList.<Dial>builder().addAll(all).add(dial).build();
                byStripe.set(stripe, dial);
            }
            return dial;
        } finally {
            making.unlock();
        }
    }

    List<Dial> all() {
        return all;
    }

    <T> T withAllLocked(Supplier<T> action) {
        return lockFrom(making, 0, action);
    }

    private <T> T lockFrom(ShortLock lock, int next, Supplier<T> action) {
        lock.lock();
        try {
            return next == all.size() ? action.get() : lockFrom(all.get(next).lock, next + 1, action);
        } finally {
            lock.unlock();
        }
    }

    /** With all locked: takes out the earliest alarm of any dial, if it is due. */
    @Nullable
    Alarm pollDue(long now) {
        while (true) {
            Dial first = null;
            long firstTime = Long.MAX_VALUE;
            long secondTime = Long.MAX_VALUE;
            for (Dial dial : all) {
                long time = dial.nextTime();
                secondTime = Math.min(secondTime, Math.max(time, firstTime));
                if (time < firstTime) {
                    first = dial;
                    firstTime = time;
                }
            }
            if (first == null || firstTime > now) {
                return null;
            }
            // Its time may be that of an alarm that has gone. Then this finds nothing, but corrects the time.
            Alarm due = first.pollDue(Math.min(now, secondTime));
            if (due != null) {
                return due;
            }
        }
    }
}

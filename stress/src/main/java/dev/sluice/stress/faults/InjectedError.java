package dev.sluice.stress.faults;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Throws {@code OutOfMemoryError} at one visit to one site: there alone, or from then on everywhere for a while. */
final class InjectedError implements Fault {

    private static final long FULL_NANOS = 4_000_000;

    private final String site;
    private final boolean staysFull;
    private final AtomicInteger visitsLeft;
    private volatile long struckAt;
    private volatile @Nullable OutOfMemoryError first;

    InjectedError(String site, int visit, boolean staysFull) {
        this.site = site;
        this.staysFull = staysFull;
        visitsLeft = new AtomicInteger(visit);
    }

    @Override
    public void begin(Fixture fixture) {
        Sites.listen(this::reach);
    }

    private void reach(String reached) {
        if (nanosLeftFull() > 0) {
            throw new OutOfMemoryError("still full at " + reached);
        }
        if (reached.equals(site) && visitsLeft.decrementAndGet() == 0) {
            OutOfMemoryError error = new OutOfMemoryError(
                    "injected at " + site + " on " + Thread.currentThread().getName());
            struckAt = System.nanoTime();
            first = error;
            throw error;
        }
    }

    private long nanosLeftFull() {
        return staysFull && struck() ? struckAt + FULL_NANOS - System.nanoTime() : 0;
    }

    @Override
    public void end() {
        while (nanosLeftFull() > 0) {
            LockSupport.parkNanos(nanosLeftFull());
        }
        Sites.stopListening();
    }

    @Override
    public boolean struck() {
        return first != null;
    }

    @Override
    public @Nullable Throwable sampleError() {
        return first;
    }
}

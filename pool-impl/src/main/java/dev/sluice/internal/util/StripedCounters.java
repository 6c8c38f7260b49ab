package dev.sluice.internal.util;

import static java.util.Objects.requireNonNull;

import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * A set of counters that any thread may add to, most often without an atomic instruction.
 *
 * <p>Threads are spread over stripes, which are made on first use. The thread that made a stripe has one half of it to
 * itself, and any others share the second half. Adding never fails: with no memory for a stripe, a thread uses a spare.
 */
public final class StripedCounters {

    /** Half of a stripe: where one particular thread adds. It may keep this, and so be spared the search for it. */
    public record Cells(PaddedLongs counts, int offset, boolean shared) {
        public void add(int counter, long delta) {
            if (shared) {
                counts.getAndAdd(offset + counter, delta);
            } else { // Opaque: there is one writer, and a reader that needs this count has synchronized with it.
                counts.setOpaque(counter, counts.getOpaque(counter) + delta);
            }
        }
    }

    private static final class Stripe extends WeakReference<Thread> {
        final PaddedLongs counts;
        final Cells ofOwner;
        final Cells ofOthers;

        Stripe(Thread owner, int size) {
            super(owner);
            counts = new PaddedLongs(2 * size);
            ofOwner = new Cells(counts, 0, false);
            ofOthers = new Cells(counts, size, true);
        }
    }

    private final AtomicReferenceArray<@Nullable Stripe> stripes = new AtomicReferenceArray<>(Stripes.COUNT);
    private final Cells spare;
    private final int size;

    public StripedCounters(int size) {
        this.size = size;
        spare = new Cells(new PaddedLongs(size), 0, true);
    }

    public Cells ofCurrentThread() {
        Thread self = Thread.currentThread();
        int index = Stripes.of(self);
        Stripe stripe = stripes.get(index);
        return stripe == null ? open(index, self) : stripe.refersTo(self) ? stripe.ofOwner : stripe.ofOthers;
    }

    private Cells open(int index, Thread self) {
        try {
            Stripe made = new Stripe(self, size);
            return stripes.compareAndSet(index, null, made)
                    ? made.ofOwner
                    : requireNonNull(stripes.get(index)).ofOthers;
        } catch (Error noMemory) {
            return spare;
        }
    }

    public long sum(int counter) {
        return sum(counter, counter + 1);
    }

    /** The total of a run of counters, which ends before {@code end}. */
    public long sum(int first, int end) {
        long sum = 0;
        for (int counter = first; counter < end; counter++) {
            sum += spare.counts.getVolatile(counter);
        }
        for (int index = 0; index < Stripes.COUNT; index++) {
            Stripe stripe = stripes.get(index);
            for (int counter = first; stripe != null && counter < end; counter++) {
                sum += stripe.counts.getVolatile(counter) + stripe.counts.getVolatile(size + counter);
            }
        }
        return sum;
    }
}

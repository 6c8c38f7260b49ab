package dev.sluice.internal.wait;

import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Those who wait to be woken. The next one has a seat apart from the rest, so that under a light load a wake-up costs
 * one CAS, where unlinking a node costs four.
 *
 * <p>Nobody moves between the seat and the rest. So a look at one and then the other finds whoever is here throughout.
 */
final class Sleepers<S> {

    private final AtomicReference<@Nullable S> seat = new AtomicReference<>();
    private final Deque<S> rest = new ConcurrentLinkedDeque<>();
    private final boolean newestFirst;

    Sleepers(boolean newestFirst) {
        this.newestFirst = newestFirst;
    }

    void add(S sleeper) {
        boolean mayGoFirst = seat.get() == null && (newestFirst || rest.isEmpty());
        if (!mayGoFirst || !seat.compareAndSet(null, sleeper)) {
            rest.addLast(sleeper);
        }
    }

    /** Takes whoever is seated, or else the newest or oldest of the rest. */
    @Nullable
    S poll() {
        S seated = seat.get();
        if (seated != null && seat.compareAndSet(seated, null)) {
            return seated;
        }
        return newestFirst ? rest.pollLast() : rest.pollFirst();
    }

    /** Searches from the end where {@code sleeper} is likely to be. */
    void remove(S sleeper, boolean justAdded) {
        if (seat.compareAndSet(sleeper, null)) {
            return;
        }
        if (justAdded) {
            rest.removeLastOccurrence(sleeper);
        } else {
            rest.removeFirstOccurrence(sleeper);
        }
    }

    boolean isEmpty() {
        return seat.get() == null && rest.isEmpty();
    }

    List<S> toList() {
        List<S> all = new ArrayList<>(rest);
        S seated = seat.get();
        if (seated != null) {
            all.add(0, seated);
        }
        return all;
    }
}

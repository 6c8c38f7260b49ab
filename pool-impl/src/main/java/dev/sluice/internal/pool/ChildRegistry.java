package dev.sluice.internal.pool;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The child executors of one pool that are open or still have tasks. */
final class ChildRegistry {

    private final Map<String, ChildExecutor> byName = new LinkedHashMap<>();

    /** Made on demand, and cleared at each change, so that opening or closing a child takes constant time. */
    private volatile @Nullable ImmutableList<ChildExecutor> snapshot;

    synchronized void add(ChildExecutor child) {
        checkArgument(
                !byName.containsKey(child.context().name()),
                "name is \"%s\", but must differ from those of the pool's open lanes. Use that lane, or close it first.",
                child.context().name());
        snapshot = null;
        try {
            byName.put(child.context().name(), child);
        } catch (Error noMemory) { // A map adds first and grows second.
            byName.remove(child.context().name());
            throw noMemory;
        }
    }

    /** Allocates nothing. */
    synchronized void remove(ChildExecutor child) {
        snapshot = null;
        byName.remove(child.context().name(), child);
    }

    synchronized boolean isEmpty() {
        return byName.isEmpty();
    }

    ImmutableList<ChildExecutor> all() {
        ImmutableList<ChildExecutor> known = snapshot;
        return known != null ? known : takeSnapshot();
    }

    private synchronized ImmutableList<ChildExecutor> takeSnapshot() {
        ImmutableList<ChildExecutor> taken = ImmutableList.copyOf(byName.values());
        snapshot = taken;
        return taken;
    }
}

package dev.sluice.internal.pool;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import dev.sluice.internal.queue.SlotQueue;
import dev.sluice.internal.wait.Headroom;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The layers of one pool that are open or have tasks. A pool that is draining does not end while there are any. */
public final class Layers {

    private final Manager manager;
    private final AtomicInteger callsQueued = new AtomicInteger();
    private final Map<String, Layer> byName = new LinkedHashMap<>();

    /** Made on demand, and dropped at each change, so that opening or closing a layer takes constant time. */
    private volatile @Nullable ImmutableList<Layer> snapshot;

    Layers(Manager manager) {
        this.manager = manager;
    }

    /** The queue that calls go in. Only the built-in one can take a call when it is full. */
    NativeQueue poolQueue() {
        if (manager.queue() instanceof NativeQueue own) {
            return own;
        }
        throw new IllegalStateException("Pool \"" + manager.name() + "\" is on a "
                + manager.blockingQueue().getClass().getName()
                + ", but lanes and keys need the built-in queue. Use queueCapacity(...), or a SluiceQueue.");
    }

    /** A queue for a layer's own use. */
    public <E> SlotQueue<E> newQueue() {
        return poolQueue().slots().newUnbounded();
    }

    public void add(String name, Layer layer) {
        Headroom.check();
        synchronized (this) {
            checkArgument(
                    !byName.containsKey(name),
                    "name is \"%s\", but must differ from those of the pool's open lanes. Use that lane, or close it first.",
                    name);
            snapshot = null;
            try {
                byName.put(name, layer);
            } catch (Error noMemory) { // A map grows after it has added.
                byName.remove(name);
                throw noMemory;
            }
        }
        try {
            layer.poolChanged(); // A shutdown may have passed just before it was listed.
        } catch (Error noMemory) {
            manager.recovery().request();
        }
    }

    /** It allocates nothing. */
    public synchronized void remove(Layer layer) {
        snapshot = null;
        byName.remove(layer.name(), layer);
    }

    synchronized boolean isEmpty() {
        return byName.isEmpty();
    }

    public Collection<Layer> all() {
        ImmutableList<Layer> known = snapshot;
        return known != null ? known : takeSnapshot();
    }

    private synchronized ImmutableList<Layer> takeSnapshot() {
        ImmutableList<Layer> taken = ImmutableList.copyOf(byName.values());
        snapshot = taken;
        return taken;
    }

    long sum(ToLongFunction<Layer> figure) {
        long sum = 0;
        for (Layer layer : all()) {
            sum += figure.applyAsLong(layer);
        }
        return sum;
    }

    /** How many elements of the pool's queue are a {@link Relay}'s call for a thread, and not tasks. */
    AtomicInteger callsQueued() {
        return callsQueued;
    }
}

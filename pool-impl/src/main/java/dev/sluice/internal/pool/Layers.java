package dev.sluice.internal.pool;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.sluice.internal.queue.SlotQueue;
import java.util.Collection;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToLongFunction;

/** The open layers of one pool. */
public final class Layers {

    private final Manager manager;
    private final AtomicInteger callsQueued = new AtomicInteger();
    private volatile ImmutableMap<String, Layer> byName = ImmutableMap.of();

    Layers(Manager manager) {
        this.manager = manager;
    }

    /** The queue that calls go in. Only the built-in one can take a call when it is full. */
    SlotQueue<Runnable> poolQueue() {
        if (manager.queue() instanceof NativeQueue own) {
            return own.slots();
        }
        throw new IllegalStateException("Pool \"" + manager.name() + "\" is on a "
                + manager.blockingQueue().getClass().getName()
                + ", but lanes and keys need the built-in queue. Use queueCapacity(...), or a SluiceQueue.");
    }

    /** A queue for a layer's own use. */
    public <E> SlotQueue<E> newQueue() {
        return poolQueue().newUnbounded();
    }

    public void add(String name, Layer layer) {
        synchronized (this) {
            checkArgument(
                    !byName.containsKey(name),
                    "name is \"%s\", but must differ from those of the pool's open lanes. Use that lane, or close it first.",
                    name);
            byName = ImmutableMap.<String, Layer>builder()
                    .putAll(byName)
                    .put(name, layer)
                    .buildOrThrow();
        }
        layer.poolChanged(); // A shutdown may have passed just before it was listed.
    }

    public synchronized void remove(Layer layer) {
        byName = ImmutableMap.copyOf(Maps.filterValues(byName, other -> other != layer));
    }

    public Collection<Layer> all() {
        return byName.values();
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

package dev.sluice.metrics;

import com.google.common.collect.MapMaker;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;

/** One binder's bindings. Across all binders, a name in a registry belongs to the pool that was bound to it last. */
final class Bindings {

    private static final ReentrantLock LOCK = new ReentrantLock();

    /** The values are weak too, since a binding refers to its registry. A binding's meters keep it reachable. */
    private static final Map<MeterRegistry, Map<MeterNaming, Binding>> LATEST =
            new MapMaker().weakKeys().makeMap();

    private final IdentityHashMap<MeterRegistry, Binding> own = new IdentityHashMap<>();

    void add(Binding binding, boolean timed) {
        LOCK.lock();
        try {
            Binding displaced = LATEST.computeIfAbsent(
                            binding.registry(),
                            registry -> new MapMaker().weakValues().makeMap())
                    .put(binding.naming(), binding);
            if (displaced != null) {
                displaced.close();
            }
            own.put(binding.registry(), binding);
            binding.open(timed);
        } catch (RuntimeException e) { // From a meter filter or the registry.
            binding.close();
            throw e;
        } finally {
            LOCK.unlock();
        }
    }

    void closeAll() {
        LOCK.lock();
        try {
            own.values().forEach(Binding::close);
            own.clear();
        } finally {
            LOCK.unlock();
        }
    }
}

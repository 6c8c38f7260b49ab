package dev.sluice.metrics;

import dev.sluice.api.Monitored;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolState;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** One pool's meters in one registry. {@link Bindings} opens and closes it, under its lock. */
final class Binding {

    private final MeterRegistry registry;
    private final MeterNaming naming;
    private final PoolReader reader;
    private final List<Meter> meters = new ArrayList<>();
    private final List<PoolListener> listeners = new ArrayList<>();

    /** Keeps the pool reachable until it terminates, so that the last snapshot has its final counts. */
    @SuppressWarnings("UnusedVariable")
    private volatile @Nullable Monitored pinned;

    Binding(MeterRegistry registry, MeterNaming naming, PoolReader reader) {
        this.registry = registry;
        this.naming = naming;
        this.reader = reader;
    }

    MeterRegistry registry() {
        return registry;
    }

    MeterNaming naming() {
        return naming;
    }

    void open(boolean timed) {
        pinned = reader.pool();
        listeners.add(new TerminationListener());
        MeterSpec.ALL.forEach(this::register);
        if (timed) {
            MeterSpec.TIMED.forEach(this::register);
            listeners.add(new TaskTimers(
                    timer("executor.idle", "How long tasks waited for a thread"),
                    timer("executor", "How long tasks ran")));
        }
        Monitored pool = reader.pool();
        if (pool != null) {
            listeners.forEach(pool::addListener);
        }
        read(); // The pool may have ended already.
    }

    /** A second call does nothing, since another pool may have registered meters with the same ids by then. */
    void close() {
        Monitored pool = reader.pool();
        if (pool != null) {
            listeners.forEach(pool::removeListener);
        }
        listeners.clear();
        meters.forEach(registry::remove);
        meters.clear();
        pinned = null;
    }

    private PoolSnapshot read() {
        PoolSnapshot snapshot = reader.read();
        if (snapshot.state() == PoolState.TERMINATED) {
            pinned = null;
        }
        return snapshot;
    }

    private void register(MeterSpec spec) {
        Meter.Id id = removeExisting(spec.name(), spec.tags(), spec.type());
        // A meter holds its object weakly and its function strongly. Capturing this binding is what keeps it alive.
        ToDoubleFunction<Binding> value = unused -> spec.value().applyAsDouble(read());
        meters.add(
                spec.type() == Meter.Type.COUNTER
                        ? FunctionCounter.builder(id.getName(), this, value)
                                .tags(id.getTags())
                                .baseUnit(spec.unit())
                                .description(spec.description())
                                .register(registry)
                        : Gauge.builder(id.getName(), this, value)
                                .tags(id.getTags())
                                .baseUnit(spec.unit())
                                .description(spec.description())
                                .register(registry));
    }

    private Timer timer(String name, String description) {
        Meter.Id id = removeExisting(name, Tags.empty(), Meter.Type.TIMER);
        Timer timer = Timer.builder(id.getName())
                .tags(id.getTags())
                .description(description)
                .register(registry);
        meters.add(timer);
        return timer;
    }

    /**
     * Returns the id for a meter, having removed any meter that has it, such as one that Micrometer's binder left for a
     * JDK pool. The registry would otherwise keep the old meter and ignore the new one.
     */
    private Meter.Id removeExisting(String name, Tags ownTags, Meter.Type type) {
        Meter.Id id = naming.id(name, ownTags, type);
        registry.removeByPreFilterId(id);
        return id;
    }

    private final class TerminationListener implements PoolListener {

        @Override
        public void stateChanged(PoolState state) {
            if (state == PoolState.TERMINATED) {
                reader.poolTerminated();
                pinned = null;
            }
        }
    }
}

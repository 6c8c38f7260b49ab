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
    private final Naming naming;
    private final PoolReader reader;
    private final List<Meter> meters = new ArrayList<>();
    private final List<PoolListener> listeners = new ArrayList<>();

    /** Keeps the pool in memory until it ends, so that the meters never freeze on a reading that is not final. */
    @SuppressWarnings("UnusedVariable")
    private volatile @Nullable Monitored pinned;

    Binding(MeterRegistry registry, Naming naming, PoolReader reader) {
        this.registry = registry;
        this.naming = naming;
        this.reader = reader;
    }

    MeterRegistry registry() {
        return registry;
    }

    Naming naming() {
        return naming;
    }

    void open(boolean timed) {
        pinned = reader.pool();
        listeners.add(new EndWatch());
        Measure.ALL.forEach(this::register);
        if (timed) {
            Measure.TIMED.forEach(this::register);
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

    /** Does nothing the second time, when the meters' names may be another pool's. */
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

    private Reading read() {
        Reading reading = reader.read();
        if (reading.state() == PoolState.TERMINATED) {
            pinned = null;
        }
        return reading;
    }

    private void register(Measure measure) {
        Meter.Id id = vacate(measure.name(), measure.tags(), measure.type());
        // A meter holds its object weakly and its function strongly. Capturing this binding is what keeps it alive.
        ToDoubleFunction<Binding> value = unused -> measure.value().applyAsDouble(read());
        meters.add(
                measure.type() == Meter.Type.COUNTER
                        ? FunctionCounter.builder(id.getName(), this, value)
                                .tags(id.getTags())
                                .baseUnit(measure.unit())
                                .description(measure.description())
                                .register(registry)
                        : Gauge.builder(id.getName(), this, value)
                                .tags(id.getTags())
                                .baseUnit(measure.unit())
                                .description(measure.description())
                                .register(registry));
    }

    private Timer timer(String name, String description) {
        Meter.Id id = vacate(name, Tags.empty(), Meter.Type.TIMER);
        Timer timer = Timer.builder(id.getName())
                .tags(id.getTags())
                .description(description)
                .register(registry);
        meters.add(timer);
        return timer;
    }

    /** A registry keeps the first meter of an id, such as one that Micrometer's binder left for a JDK pool. */
    private Meter.Id vacate(String name, Tags ownTags, Meter.Type type) {
        Meter.Id id = naming.id(name, ownTags, type);
        registry.removeByPreFilterId(id);
        return id;
    }

    private final class EndWatch implements PoolListener {

        @Override
        public void stateChanged(PoolState state) {
            if (state == PoolState.TERMINATED) {
                reader.poolEnded();
                pinned = null;
            }
        }
    }
}

package dev.sluice.spring;

import dev.sluice.api.Limiter;
import dev.sluice.api.Monitored;
import dev.sluice.api.PoolState;
import dev.sluice.metrics.PoolMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;

/**
 * Gives every executor bean and limiter bean its meters. It is not a {@code MeterBinder}: only the Actuator looks for those, and a
 * decorator may need the registry first.
 */
final class PoolMetricsRegistrar implements SmartInitializingSingleton, DisposableBean {

    private record Binding(PoolMetricsRegistrar owner, Monitored pool, MeterRegistry registry) {

        void open() {
            PoolMetrics meters = new PoolMetrics(pool);
            (owner.timed ? meters : meters.withoutTimers()).bindTo(registry);
        }

        boolean hasSameMeterIds(Binding other) {
            return registry.equals(other.registry) && pool.name().equals(other.pool.name());
        }
    }

    /**
     * The bindings of all open contexts, oldest first. Contexts may share a registry, which shows the latest pool of a
     * name.
     */
    private static final List<Binding> BINDINGS = new ArrayList<>();

    private final ExecutorBeanRegistry executors;
    private final ObjectProvider<Limiter> limiters;
    private final ObjectProvider<MeterRegistry> registries;
    private final boolean timed;

    PoolMetricsRegistrar(
            ExecutorBeanRegistry executors,
            ObjectProvider<Limiter> limiters,
            ObjectProvider<MeterRegistry> registries,
            boolean timed) {
        this.executors = executors;
        this.limiters = limiters;
        this.registries = registries;
        this.timed = timed;
    }

    @Override
    public void afterSingletonsInstantiated() {
        // Where there are several, Boot adds a primary one that feeds the rest.
        MeterRegistry primary = registries.getIfUnique();
        List<MeterRegistry> targets = primary == null ? registries.stream().toList() : List.of(primary);
        Consumer<Monitored> bind = pool -> targets.forEach(registry -> add(new Binding(this, pool, registry)));
        executors.subscribe(bind);
        limiters.forEach(bind);
    }

    private static void add(Binding binding) {
        synchronized (BINDINGS) {
            if (!BINDINGS.contains(binding)) {
                binding.open();
                BINDINGS.add(binding);
            }
        }
    }

    /** Where a pool of this context replaced the meters of another context's pool, binds that pool again. */
    @Override
    public void destroy() {
        synchronized (BINDINGS) {
            for (Binding own : List.copyOf(BINDINGS)) {
                if (equals(own.owner)) {
                    List<Binding> sameMeters =
                            BINDINGS.stream().filter(own::hasSameMeterIds).toList();
                    BINDINGS.remove(own);
                    if (own.equals(sameMeters.get(sameMeters.size() - 1))) {
                        sameMeters.stream()
                                .filter(other -> !equals(other.owner) && other.pool.state() != PoolState.TERMINATED)
                                .reduce((earlier, later) -> later)
                                .ifPresent(Binding::open);
                    }
                }
            }
        }
    }
}

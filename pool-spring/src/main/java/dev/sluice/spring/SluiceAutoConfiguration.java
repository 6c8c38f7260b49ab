package dev.sluice.spring;

import dev.sluice.api.Pool;
import dev.sluice.metrics.PoolMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/**
 * Makes a {@link Pool} bean of each {@code sluice.pools.<name>}, and gives every pool bean meters, a graceful stop and
 * a place in the Actuator. Spring Boot finds this class by itself; name it only to exclude it or to order another.
 */
@AutoConfiguration
public final class SluiceAutoConfiguration {

    private static final String GRACE = "spring.lifecycle.timeout-per-shutdown-phase";
    private static final Duration DEFAULT_GRACE = Duration.ofSeconds(30);

    SluiceAutoConfiguration() {}

    @Bean
    static PoolBeans sluicePoolBeans(Environment environment) {
        return new PoolBeans(environment);
    }

    @Bean
    static AsyncMethods sluiceAsyncMethods(ConfigurableListableBeanFactory beans) {
        return new AsyncMethods(beans);
    }

    @Bean
    PoolLifecycle sluicePoolLifecycle(ConfigurableApplicationContext context, Environment environment) {
        return new PoolLifecycle(
                context, Binder.get(environment).bind(GRACE, Duration.class).orElseGet(() -> DEFAULT_GRACE));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = {"io.micrometer.core.instrument.MeterRegistry", "dev.sluice.metrics.PoolMetrics"})
    static class Meters {

        /** Not a {@code MeterBinder}: only the Actuator looks for those, and a decorator may need the registry first. */
        @Bean
        SmartInitializingSingleton sluiceMeters(
                ListableBeanFactory beans, ObjectProvider<MeterRegistry> registries, Environment environment) {
            boolean timed = Binder.get(environment)
                    .bind(Declarations.TIMERS, Boolean.class)
                    .orElseGet(() -> true);
            return () -> {
                // Where there are several, Boot adds a primary one that feeds the rest.
                MeterRegistry primary = registries.getIfUnique();
                List<MeterRegistry> targets =
                        primary == null ? registries.stream().toList() : List.of(primary);
                for (Pool pool : PoolBeans.allIn(beans).values()) {
                    PoolMetrics meters = timed ? new PoolMetrics(pool) : new PoolMetrics(pool).withoutTimers();
                    targets.forEach(meters::bindTo);
                }
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static class Actuator {

        @Bean
        @ConditionalOnAvailableEndpoint
        PoolEndpoint sluiceEndpoint(ListableBeanFactory beans) {
            return new PoolEndpoint(beans);
        }
    }
}

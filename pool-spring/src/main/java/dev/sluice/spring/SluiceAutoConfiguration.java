package dev.sluice.spring;

import dev.sluice.api.Pool;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.web.servlet.config.annotation.AsyncSupportConfigurer;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/**
 * Makes a {@link Pool} bean of each {@code sluice.pools.<name>}, and gives every pool bean meters, a graceful stop and
 * a place in the Actuator. Spring Boot finds this class by itself; name it only to exclude it or to order another.
 */
@AutoConfiguration
public final class SluiceAutoConfiguration {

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
    static ExecutorBeans sluiceExecutorBeans(ConfigurableApplicationContext context) {
        return new ExecutorBeans(context);
    }

    @Bean
    ScheduledMethods sluiceScheduledMethods(ConfigurableListableBeanFactory beans) {
        return new ScheduledMethods(beans);
    }

    @Bean
    PoolLifecycle sluicePoolLifecycle(ConfigurableApplicationContext context, ExecutorBeans executors) {
        return new PoolLifecycle(context, executors);
    }

    @Bean
    TimerPause sluiceTimerPause(ConfigurableApplicationContext context, ExecutorBeans executors) {
        return new TimerPause(context, executors);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = {"io.micrometer.core.instrument.MeterRegistry", "dev.sluice.metrics.PoolMetrics"})
    static class Meters {

        @Bean
        PoolMeters sluiceMeters(
                ExecutorBeans executors, ObjectProvider<MeterRegistry> registries, Environment environment) {
            boolean timed = Binder.get(environment)
                    .bind(Declarations.TIMERS, Boolean.class)
                    .orElseGet(() -> true);
            return new PoolMeters(executors, registries, timed);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(WebMvcConfigurer.class)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static class WebMvc {

        @Bean
        WebMvcConfigurer sluiceWebCalls() {
            return new WebMvcConfigurer() {
                @Override
                public void configureAsyncSupport(AsyncSupportConfigurer async) {
                    async.registerCallableInterceptors(new WebCalls());
                }
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static class Actuator {

        @Bean
        @ConditionalOnAvailableEndpoint
        PoolEndpoint sluiceEndpoint(ExecutorBeans executors, Environment environment) {
            return new PoolEndpoint(executors, environment);
        }
    }
}

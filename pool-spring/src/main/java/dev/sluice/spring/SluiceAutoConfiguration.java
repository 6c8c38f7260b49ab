package dev.sluice.spring;

import dev.sluice.api.Limiter;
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
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;
import org.springframework.web.servlet.config.annotation.AsyncSupportConfigurer;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

/**
 * Makes a {@link Pool} bean of each {@code sluice.pools.<name>}, and beans of its lanes and of each {@code
 * sluice.limiters.<name>}. It gives them meters, a graceful stop, reloading and a place in the Actuator. With {@code sluice.web.adaptive}, it puts a {@link Limiter} in front of a servlet application.
 * Spring Boot finds this class by itself; name it only to exclude it or to order another.
 */
@AutoConfiguration
@Import(WebLimiterConfiguration.class)
public final class SluiceAutoConfiguration {

    SluiceAutoConfiguration() {}

    @Bean
    static PoolBeanRegistrar sluicePoolBeanRegistrar(Environment environment) {
        return new PoolBeanRegistrar(environment);
    }

    @Bean
    static AsyncPoolPostProcessor sluiceAsyncPoolPostProcessor(ConfigurableListableBeanFactory beans) {
        return new AsyncPoolPostProcessor(beans);
    }

    @Bean
    static ExecutorBeanRegistry sluiceExecutorBeanRegistry(ConfigurableApplicationContext context) {
        return new ExecutorBeanRegistry(context);
    }

    @Bean
    PoolSchedulingConfigurer sluiceSchedulingConfigurer(ConfigurableListableBeanFactory beans) {
        return new PoolSchedulingConfigurer(beans);
    }

    @Bean
    PoolLifecycle sluicePoolLifecycle(ConfigurableApplicationContext context, ExecutorBeanRegistry executors) {
        return new PoolLifecycle(context, executors);
    }

    /** Not lazy, since it notes the properties as they are at start-up. */
    @Bean
    @Lazy(false)
    PoolReloader sluicePoolReloader(
            ConfigurableApplicationContext context, PoolBeanRegistrar registrar, ObjectProvider<WebLimiter> web) {
        WebProperties.checkBuiltWith(context, web.getIfAvailable() != null);
        return new PoolReloader(
                context.getEnvironment(), context.getBeanFactory(), registrar.declared(), web.getIfAvailable());
    }

    @Bean
    ScheduledPoolPauser sluiceScheduledPoolPauser(
            ConfigurableApplicationContext context, ExecutorBeanRegistry executors) {
        return new ScheduledPoolPauser(context, executors);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = {"io.micrometer.core.instrument.MeterRegistry", "dev.sluice.metrics.PoolMetrics"})
    static class Meters {

        @Bean
        PoolMetricsRegistrar sluiceMetricsRegistrar(
                ExecutorBeanRegistry executors,
                ObjectProvider<Limiter> limiters,
                ObjectProvider<MeterRegistry> registries,
                Environment environment) {
            boolean timed = Binder.get(environment)
                    .bind(Declarations.TIMERS, Boolean.class)
                    .orElseGet(() -> true);
            return new PoolMetricsRegistrar(executors, limiters, registries, timed);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(WebMvcConfigurer.class)
    @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
    static class WebMvc {

        @Bean
        WebMvcConfigurer sluiceWebMvcConfigurer() {
            return new WebMvcConfigurer() {
                @Override
                public void configureAsyncSupport(AsyncSupportConfigurer async) {
                    async.registerCallableInterceptors(new UnrunCallableInterceptor());
                }
            };
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static class Actuator {

        @Bean
        @ConditionalOnAvailableEndpoint
        PoolEndpoint sluiceEndpoint(
                ExecutorBeanRegistry executors,
                ObjectProvider<Limiter> limiters,
                ObjectProvider<WebLimiter> web,
                PoolReloader reloader,
                Environment environment) {
            return new PoolEndpoint(
                    new EndpointTargets(executors, limiters, web.getIfAvailable()), reloader, environment);
        }
    }
}

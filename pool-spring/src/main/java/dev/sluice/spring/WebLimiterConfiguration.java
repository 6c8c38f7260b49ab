package dev.sluice.spring;

import dev.sluice.api.Limiter;
import jakarta.servlet.DispatcherType;
import java.util.List;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;
import org.springframework.core.Ordered;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** Puts a limiter in front of a servlet application that sets {@code sluice.web.adaptive}. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@Conditional(WebLimiterConfiguration.AdaptiveIsSet.class)
final class WebLimiterConfiguration {

    /** Just after Boot's observation filter, so that {@code http.server.requests} has the wait and the 503s. */
    private static final int FILTER_ORDER = Ordered.HIGHEST_PRECEDENCE + 2;

    private static final String ACTUATOR_CLASS =
            "org.springframework.boot.actuate.autoconfigure.web.server.ManagementPortType";

    /** Unlike {@code @ConditionalOnProperty}, this also matches false, so that the limiter can be switched on live. */
    static final class AdaptiveIsSet implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return StringUtils.hasText(context.getEnvironment().getProperty(WebProperties.ADAPTIVE));
        }
    }

    /** A post-processor, so that it runs before Boot binds the server's properties. */
    @Bean
    static BeanFactoryPostProcessor sluiceServerThreadsPostProcessor(ConfigurableEnvironment environment) {
        return beans -> ServerThreads.raiseDefault(environment);
    }

    @Bean
    WebLimiter sluiceWebLimiter(ConfigurableEnvironment environment, BeanFactory beans) {
        WebLimiter web =
                new WebLimiter(WebProperties.settings(environment), () -> ServerThreads.in(environment, beans));
        PoolLog.info(web.limiter(), PoolLog.join(web.settings()));
        return web;
    }

    /** A fallback, so that an application with one limiter of its own can still inject that by type. */
    @Bean(WebLimiter.NAME)
    @Fallback
    Limiter sluiceLimiter(WebLimiter web) {
        return web.limiter();
    }

    @Bean
    FilterRegistrationBean<LimiterFilter> sluiceLimiterFilter(WebLimiter web, ApplicationContext context) {
        ExemptPaths exempt = new ExemptPaths(
                WebProperties.excludedPaths(context.getEnvironment()),
                ClassUtils.isPresent(ACTUATOR_CLASS, context.getClassLoader())
                        ? () -> ActuatorPaths.in(context)
                        : List::of);
        var registration = new FilterRegistrationBean<>(new LimiterFilter(web.limiter(), exempt));
        // Forwards, includes, error pages and asynchronous dispatches belong to a request that has been let in.
        registration.setDispatcherTypes(DispatcherType.REQUEST);
        registration.setOrder(FILTER_ORDER);
        return registration;
    }
}

package dev.sluice.spring;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.Sets;
import dev.sluice.SluiceExecutor;
import dev.sluice.api.Lane;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.interceptor.AsyncExecutionInterceptor;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;
import org.springframework.scheduling.annotation.AsyncConfigurer;
import org.springframework.scheduling.annotation.ProxyAsyncConfiguration;

/**
 * Routes {@code @Async} calls to a pool through a {@link PoolTaskExecutor}, as an {@link AsyncInvocation}. Otherwise
 * Spring would give the pool a bare {@code Runnable} for a {@code CompletableFuture}, and the caller would wait for ever
 * if that were never run.
 *
 * <p>This is not {@code Ordered}, so that it runs after the post-processor that makes the proxies.
 */
final class AsyncPoolPostProcessor implements BeanPostProcessor {

    private final ConfigurableListableBeanFactory beans;
    private final BeanFactory adaptingBeans;

    /**
     * Proxies share an interceptor, and configuring it twice would ask the {@code AsyncConfigurer} for a second
     * executor.
     */
    private final Set<AsyncExecutionInterceptor> redirected = Sets.newConcurrentHashSet();

    AsyncPoolPostProcessor(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        adaptingBeans = new AdaptingBeanFactory(beans);
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof Advised proxy) {
            for (Advisor advisor : proxy.getAdvisors()) {
                if (advisor instanceof AsyncAnnotationAdvisor async
                        && async.getAdvice() instanceof AsyncExecutionInterceptor interceptor) {
                    if (redirected.add(interceptor)) {
                        redirect(interceptor);
                    }
                    if (!proxy.isFrozen()) {
                        MethodInterceptor around = call -> new AsyncInvocation(call).submitThrough(interceptor);
                        proxy.replaceAdvisor(async, new DefaultPointcutAdvisor(async.getPointcut(), around));
                    }
                }
            }
        }
        return bean;
    }

    private void redirect(AsyncExecutionInterceptor interceptor) {
        interceptor.setBeanFactory(adaptingBeans);
        // Only @EnableAsync takes its defaults from an AsyncConfigurer. Other defaults, as from XML, must stay.
        if (beans.getBeanNamesForType(ProxyAsyncConfiguration.class, false, false).length > 0) {
            Supplier<AsyncConfigurer> configurer = Suppliers.memoize(this::configurer);
            interceptor.configure(
                    () -> adapt(configurer.get().getAsyncExecutor()),
                    () -> configurer.get().getAsyncUncaughtExceptionHandler());
        }
    }

    private AsyncConfigurer configurer() {
        return beans.getBeanProvider(AsyncConfigurer.class).stream()
                .reduce((one, another) -> {
                    throw new IllegalStateException("Only one AsyncConfigurer may exist");
                })
                .orElseGet(() -> new AsyncConfigurer() {});
    }

    /** A subclass of {@code SluiceExecutor} is left as it is, since its pool would bypass the methods it overrides. */
    private static @Nullable Executor adapt(@Nullable Executor executor) {
        if (executor instanceof Lane lane) {
            return new PoolTaskExecutor(lane);
        }
        return executor instanceof SluiceExecutor sluice && sluice.getClass() == SluiceExecutor.class
                ? new PoolTaskExecutor(sluice.asPool())
                : executor;
    }

    /** Has no beans of its own. It returns those of its parent, with each pool wrapped in a {@link PoolTaskExecutor}. */
    @SuppressWarnings("serial")
    private static final class AdaptingBeanFactory extends DefaultListableBeanFactory {

        AdaptingBeanFactory(ConfigurableListableBeanFactory beans) {
            super(beans);
            // The name in @Async may be a placeholder or an expression.
            addEmbeddedValueResolver(beans::resolveEmbeddedValue);
            setBeanExpressionResolver(beans.getBeanExpressionResolver());
        }

        @Override
        public <T> T getBean(String name, Class<T> type) {
            T bean = super.getBean(name, type);
            return type == Executor.class ? type.cast(requireNonNull(adapt((Executor) bean))) : bean;
        }
    }
}

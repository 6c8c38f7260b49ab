package dev.sluice.spring;

import dev.sluice.api.Lane;
import java.util.concurrent.Executor;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.scheduling.annotation.AsyncAnnotationAdvisor;

/**
 * Has {@code @Async("name")} reach a pool through a {@link PoolTaskExecutor}. Left alone, Spring would hand the pool a
 * bare {@code Runnable} for a {@code CompletableFuture}, and the caller would wait for ever if that were never run.
 *
 * <p>Having no order, this runs after the post-processor that makes the proxies.
 */
final class AsyncMethods implements BeanPostProcessor {

    private final BeanFactory view;

    AsyncMethods(ConfigurableListableBeanFactory beans) {
        view = new AdaptingView(beans);
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof Advised proxy) {
            for (Advisor advisor : proxy.getAdvisors()) {
                if (advisor instanceof AsyncAnnotationAdvisor async) {
                    async.setBeanFactory(view);
                }
            }
        }
        return bean;
    }

    /** Has no beans of its own, and shows those of its parent. */
    @SuppressWarnings("serial")
    private static final class AdaptingView extends DefaultListableBeanFactory {

        AdaptingView(ConfigurableListableBeanFactory beans) {
            super(beans);
            // The name in @Async may be a placeholder or an expression.
            addEmbeddedValueResolver(beans::resolveEmbeddedValue);
            setBeanExpressionResolver(beans.getBeanExpressionResolver());
        }

        @Override
        public <T> T getBean(String name, Class<T> type) {
            T bean = super.getBean(name, type);
            return type == Executor.class && bean instanceof Lane lane ? type.cast(new PoolTaskExecutor(lane)) : bean;
        }
    }
}

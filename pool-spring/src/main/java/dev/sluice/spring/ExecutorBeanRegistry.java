package dev.sluice.spring;

import com.google.common.collect.Sets;
import dev.sluice.Sluice;
import dev.sluice.api.Monitored;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.AotDetector;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.config.DestructionAwareBeanPostProcessor;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.MergedBeanDefinitionPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.aot.AbstractAotProcessor;
import org.springframework.core.PriorityOrdered;
import org.springframework.core.SpringProperties;
import org.springframework.util.ClassUtils;

/**
 * Records each Sluice executor as it becomes a bean, whatever type its definition declares. A {@link
 * GracefulShutdown} replaces the {@code close()} that Spring would infer, which waits without limit for a stuck task or a
 * distant timer.
 */
final class ExecutorBeanRegistry
        implements MergedBeanDefinitionPostProcessor, DestructionAwareBeanPostProcessor, PriorityOrdered {

    private static final String GRACE = "spring.lifecycle.timeout-per-shutdown-phase";
    private static final Duration DEFAULT_GRACE = Duration.ofSeconds(30);

    private final ConfigurableApplicationContext context;
    private final Set<String> stoppedBySluice = Sets.newConcurrentHashSet();
    private final Set<String> nonSingletons = Sets.newConcurrentHashSet();
    private final Queue<ExecutorBean> singletons = new ConcurrentLinkedQueue<>();
    private final List<Consumer<Monitored>> subscribers = new CopyOnWriteArrayList<>();

    /** The beans that the application's shutdown is stopping, which need no stop of their own when they are destroyed. */
    private final Set<String> claimed = Sets.newConcurrentHashSet();

    ExecutorBeanRegistry(ConfigurableApplicationContext context) {
        this.context = context;
    }

    Duration grace() {
        return Binder.get(context.getEnvironment()).bind(GRACE, Duration.class).orElseGet(() -> DEFAULT_GRACE);
    }

    /** Every singleton, once. Those whose definitions show their type are made now, even if they are lazy. */
    List<Monitored> all() {
        List<ExecutorBean> found = new ArrayList<>(singletons);
        // This also finds the products of factory beans, and singletons that were registered ready-made.
        PoolBeanRegistrar.allIn(context.getBeanFactory())
                .forEach((name, pool) -> found.add(new ExecutorBean(name, pool)));
        return found.stream().map(ExecutorBean::monitored).distinct().toList();
    }

    /** Gives {@code subscriber} every singleton, now and as lazy ones are made. It may get one twice. */
    void subscribe(Consumer<Monitored> subscriber) {
        subscribers.add(subscriber);
        all().forEach(subscriber);
    }

    /** The singletons that name no destroy method of their own. */
    List<ExecutorBean> toStop() {
        return singletons.stream()
                .filter(bean -> stoppedBySluice.contains(bean.name()))
                .toList();
    }

    /** Like {@link #toStop}, and makes the caller responsible for stopping them. */
    List<ExecutorBean> claimToStop() {
        List<ExecutorBean> beans = toStop();
        beans.forEach(bean -> claimed.add(bean.name()));
        return beans;
    }

    /** {@code type} is the class of the instance, and not the type that the definition declares. */
    @Override
    public void postProcessMergedBeanDefinition(RootBeanDefinition definition, Class<?> type, String name) {
        // Ahead of time there is no instance yet, and a change made now would be taken for the user's own.
        if (!ExecutorBean.isSluiceExecutor(type) || SpringProperties.getFlag(AbstractAotProcessor.AOT_PROCESSING)) {
            return;
        }
        if (!definition.isSingleton()) {
            nonSingletons.add(name);
        }
        if (isInferred(definition.getDestroyMethodName()) && !DisposableBean.class.isAssignableFrom(type)) {
            stoppedBySluice.add(name);
            if (!overridesClose(type)) {
                definition.setDestroyMethodName("");
            }
        }
    }

    /** Code that was generated ahead of time names the method that Spring inferred then. */
    private static boolean isInferred(@Nullable String destroyMethod) {
        return destroyMethod == null
                || destroyMethod.equals(AbstractBeanDefinition.INFER_METHOD)
                || (AotDetector.useGeneratedArtifacts()
                        && List.of("close", "shutdown").contains(destroyMethod));
    }

    /** Spring still calls a subclass's own {@code close()}, after the stop. */
    private static boolean overridesClose(Class<?> type) {
        Class<?> declarer =
                ClassUtils.getMethod(ClassUtils.getUserClass(type), "close").getDeclaringClass();
        return !Proxy.isProxyClass(type) && !declarer.getPackageName().equals(Sluice.class.getPackageName());
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (ExecutorBean.isSluiceExecutor(bean.getClass()) && !nonSingletons.contains(name)) {
            ExecutorBean executor = new ExecutorBean(name, bean);
            singletons.add(executor);
            subscribers.forEach(subscriber -> subscriber.accept(executor.monitored()));
        }
        return bean;
    }

    @Override
    public boolean requiresDestruction(Object bean) {
        return ExecutorBean.isSluiceExecutor(bean.getClass());
    }

    /**
     * Stops a bean that is destroyed on its own, as when its scope ends. After a failed start-up it gets no grace
     * period.
     */
    @Override
    public void postProcessBeforeDestruction(Object bean, String name) {
        ExecutorBean executor = new ExecutorBean(name, bean);
        singletons.remove(executor);
        if (stoppedBySluice.contains(name) && !claimed.contains(name)) {
            List<ExecutorBean> alone = List.of(executor);
            new GracefulShutdown(alone, context.isRunning() ? grace() : Duration.ZERO).stop(alone);
        }
    }

    /** Early, since other post-processors may depend on executors. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}

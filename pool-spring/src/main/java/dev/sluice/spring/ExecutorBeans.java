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
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.config.DestructionAwareBeanPostProcessor;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.MergedBeanDefinitionPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.PriorityOrdered;
import org.springframework.util.ClassUtils;

/**
 * Notes each Sluice executor as it becomes a bean, whatever type its definition declares. Where Spring would infer
 * {@code close()}, which waits for ever for a stuck task or a far-off timer, a {@link JointStop} takes its place.
 */
final class ExecutorBeans
        implements MergedBeanDefinitionPostProcessor, DestructionAwareBeanPostProcessor, PriorityOrdered {

    private static final String GRACE = "spring.lifecycle.timeout-per-shutdown-phase";
    private static final Duration DEFAULT_GRACE = Duration.ofSeconds(30);

    private final ConfigurableApplicationContext context;
    private final Set<String> stoppedHere = Sets.newConcurrentHashSet();
    private final Set<String> ofOtherScopes = Sets.newConcurrentHashSet();
    private final Queue<ExecutorBean> singletons = new ConcurrentLinkedQueue<>();
    private final List<Consumer<Monitored>> subscribers = new CopyOnWriteArrayList<>();

    /** The beans that the application's own stop has in hand. */
    private final Set<String> taken = Sets.newConcurrentHashSet();

    ExecutorBeans(ConfigurableApplicationContext context) {
        this.context = context;
    }

    Duration grace() {
        return Binder.get(context.getEnvironment()).bind(GRACE, Duration.class).orElseGet(() -> DEFAULT_GRACE);
    }

    /** Every singleton, once. Those whose definitions show their type are made now, even if they are lazy. */
    List<Monitored> all() {
        List<ExecutorBean> found = new ArrayList<>(singletons);
        // This also finds the products of factory beans, and singletons that were registered ready-made.
        PoolBeans.allIn(context.getBeanFactory()).forEach((name, pool) -> found.add(new ExecutorBean(name, pool)));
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
                .filter(bean -> stoppedHere.contains(bean.name()))
                .toList();
    }

    /** Like {@link #toStop}, for a caller that will stop them. */
    List<ExecutorBean> takeToStop() {
        List<ExecutorBean> beans = toStop();
        beans.forEach(bean -> taken.add(bean.name()));
        return beans;
    }

    /** The type is that of the instance. */
    @Override
    public void postProcessMergedBeanDefinition(RootBeanDefinition definition, Class<?> type, String name) {
        if (!ExecutorBean.isOne(type)) {
            return;
        }
        if (!definition.isSingleton()) {
            ofOtherScopes.add(name);
        }
        String destroyMethod = definition.getDestroyMethodName();
        if ((destroyMethod == null || destroyMethod.equals(AbstractBeanDefinition.INFER_METHOD))
                && !DisposableBean.class.isAssignableFrom(type)) {
            stoppedHere.add(name);
            if (!overridesClose(type)) {
                definition.setDestroyMethodName("");
            }
        }
    }

    /** Spring still calls a subclass's own {@code close()}, after the stop. */
    private static boolean overridesClose(Class<?> type) {
        Class<?> declarer =
                ClassUtils.getMethod(ClassUtils.getUserClass(type), "close").getDeclaringClass();
        return !Proxy.isProxyClass(type) && !declarer.getPackageName().equals(Sluice.class.getPackageName());
    }

    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (ExecutorBean.isOne(bean.getClass()) && !ofOtherScopes.contains(name)) {
            ExecutorBean executor = new ExecutorBean(name, bean);
            singletons.add(executor);
            subscribers.forEach(subscriber -> subscriber.accept(executor.monitored()));
        }
        return bean;
    }

    @Override
    public boolean requiresDestruction(Object bean) {
        return ExecutorBean.isOne(bean.getClass());
    }

    /** For a bean that ends alone, as when its scope does, and for a start-up that fails, which gets no grace. */
    @Override
    public void postProcessBeforeDestruction(Object bean, String name) {
        ExecutorBean executor = new ExecutorBean(name, bean);
        singletons.remove(executor);
        if (stoppedHere.contains(name) && !taken.contains(name)) {
            List<ExecutorBean> alone = List.of(executor);
            new JointStop(alone, context.isRunning() ? grace() : Duration.ZERO).stop(alone);
        }
    }

    /** Early, since other post-processors may depend on executors. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}

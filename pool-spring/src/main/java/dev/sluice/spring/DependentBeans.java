package dev.sluice.spring;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.graph.Traverser;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.Lifecycle;
import org.springframework.context.support.DefaultLifecycleProcessor;
import org.springframework.util.ClassUtils;

/** The beans that depend on some executors, directly or through other beans. */
final class DependentBeans {

    private final ConfigurableListableBeanFactory beans;
    private final Set<String> names;

    DependentBeans(ConfigurableListableBeanFactory beans, List<ExecutorBean> executors) {
        this.beans = beans;
        names = ImmutableSet.copyOf(Traverser.<String>forGraph(name -> List.of(beans.getDependentBeans(name)))
                .breadthFirst(executors.stream().map(ExecutorBean::name).toList()));
    }

    /** Stops the lifecycle beans among these whose phase is at most {@code phase}, in the order that Spring would. */
    void stopFrom(int phase, Duration timeoutPerPhase) {
        DefaultLifecycleProcessor processor = new DefaultLifecycleProcessor() {
            @Override
            protected Map<String, Lifecycle> getLifecycleBeans() {
                return new LinkedHashMap<>(Maps.filterEntries(
                        super.getLifecycleBeans(),
                        bean -> names.contains(bean.getKey()) && getPhase(bean.getValue()) <= phase));
            }
        };
        processor.setBeanFactory(beans);
        processor.setTimeoutPerShutdownPhase(timeoutPerPhase.toMillis());
        processor.stop();
    }

    /** The names of the beans that have a destroy method, which may still submit tasks. */
    List<String> withDestroyMethods() {
        return names.stream().filter(this::hasDestroyMethod).toList();
    }

    private boolean hasDestroyMethod(String name) {
        Object bean = beans.getSingleton(name);
        if (bean == null
                || ExecutorBean.isSluiceExecutor(bean.getClass())
                || !beans.containsBeanDefinition(name)
                || !(beans.getMergedBeanDefinition(name) instanceof RootBeanDefinition definition)) {
            return false;
        }
        if (bean instanceof DisposableBean
                || !definition.getExternallyManagedDestroyMethods().isEmpty()) { // These are the @PreDestroy ones.
            return true;
        }
        String method = definition.getDestroyMethodName();
        if (AbstractBeanDefinition.INFER_METHOD.equals(method)) {
            return Stream.of("close", "shutdown").anyMatch(usual -> ClassUtils.hasMethod(bean.getClass(), usual));
        }
        return method == null ? bean instanceof AutoCloseable : !method.isEmpty();
    }
}

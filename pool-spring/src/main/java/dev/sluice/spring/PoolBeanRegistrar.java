package dev.sluice.spring;

import dev.sluice.ManualClock;
import dev.sluice.Sluice;
import dev.sluice.api.Limiter;
import dev.sluice.api.Monitored;
import dev.sluice.api.Pool;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.management.ObjectName;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.core.env.Environment;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.CompositeTaskDecorator;

/**
 * Defines the beans that properties declare. It runs after every {@code @Conditional} has been evaluated, because Boot
 * leaves out its own executor and scheduler if it sees another.
 */
final class PoolBeanRegistrar implements BeanDefinitionRegistryPostProcessor {

    private final Environment environment;
    private final List<Declaration> declared = new ArrayList<>();

    PoolBeanRegistrar(Environment environment) {
        this.environment = environment;
    }

    /** The singleton pools, declared or not, by bean name. */
    static Map<String, Pool> allIn(ListableBeanFactory beans) {
        return beans.getBeansOfType(Pool.class, false, false);
    }

    /** What this context has beans for, as it was at start-up. A pool comes before its lanes. */
    List<Declaration> declared() {
        return declared;
    }

    @Override
    public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
        DefaultListableBeanFactory beans = (DefaultListableBeanFactory) registry;
        for (Declaration declaration : Declarations.in(environment)) {
            String name = declaration.name();
            if (DeclaredBeans.isInherited(beans, name)) {
                continue; // A child context sees its parent's properties, and its beans too.
            }
            if (registry.isBeanNameInUse(name)) {
                throw declaration.invalid(
                        "Another bean is named " + name + ". Rename the " + declaration.kind().noun + " or that bean.");
            }
            DeclaredBeans.register(beans, name, declaration.type(), () -> build(declaration, beans));
            declared.add(declaration);
        }
        new BootExecutors(environment, beans).replace();
    }

    private static Monitored build(Declaration declaration, DefaultListableBeanFactory beans) {
        Monitored built = declaration.build(
                pool -> {
                    beans.registerDependentBean(pool, declaration.name()); // A bean that needs a lane needs its pool.
                    return beans.getBean(pool, Pool.class);
                },
                builder -> customize(builder, beans));
        if (built instanceof Limiter limiter && declaration.isOn(Declaration.JMX)) {
            ObjectName name = Sluice.registerMBean(limiter);
            beans.registerDisposableBean(
                    name.toString(),
                    () -> ManagementFactory.getPlatformMBeanServer().unregisterMBean(name));
        }
        return built;
    }

    private static void customize(Sluice.Builder builder, BeanFactory beans) {
        beans.getBeanProvider(ManualClock.class).ifAvailable(builder::clock);
        beans.getBeanProvider(dev.sluice.api.TaskDecorator.class)
                .orderedStream()
                .filter(decorator -> !(decorator instanceof TaskDecorator))
                .forEachOrdered(builder::decorator);
        List<TaskDecorator> decorators =
                beans.getBeanProvider(TaskDecorator.class).orderedStream().toList();
        if (!decorators.isEmpty()) {
            builder.decorator(new CompositeTaskDecorator(decorators)::decorate);
        }
    }
}

package dev.sluice.spring;

import dev.sluice.api.Pool;
import dev.sluice.api.ScheduledPool;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.core.env.Environment;
import org.springframework.core.task.TaskDecorator;
import org.springframework.core.task.support.CompositeTaskDecorator;
import org.springframework.scheduling.annotation.AsyncAnnotationBeanPostProcessor;

/**
 * Defines the beans of the declared pools. It runs after every {@code @Conditional} has been evaluated, because Boot
 * leaves out its own executor and scheduler if it sees another.
 */
final class PoolBeanRegistrar implements BeanDefinitionRegistryPostProcessor {

    private static final String APPLICATION_EXECUTOR =
            TaskExecutionAutoConfiguration.APPLICATION_TASK_EXECUTOR_BEAN_NAME;

    /** The bean that a plain {@code @Async} uses when Boot has left out its executor because the application has one. */
    private static final String DEFAULT_EXECUTOR = AsyncAnnotationBeanPostProcessor.DEFAULT_TASK_EXECUTOR_BEAN_NAME;

    /** The attribute that marks the definition of a declared pool. */
    private static final String DECLARED = PoolBeanRegistrar.class.getName();

    private final Environment environment;

    PoolBeanRegistrar(Environment environment) {
        this.environment = environment;
    }

    /** The singleton pools, declared or not, by bean name. */
    static Map<String, Pool> allIn(ListableBeanFactory beans) {
        return beans.getBeansOfType(Pool.class, false, false);
    }

    /** Whether this is a pool that properties declare, here or in an ancestor. */
    static boolean isDeclared(ConfigurableListableBeanFactory beans, String name) {
        return beans.containsLocalBean(name)
                ? beans.containsBeanDefinition(name)
                        && beans.getBeanDefinition(name).hasAttribute(DECLARED)
                : beans.getParentBeanFactory() instanceof ConfigurableListableBeanFactory parent
                        && isDeclared(parent, name);
    }

    @Override
    public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
        ConfigurableListableBeanFactory beans = (ConfigurableListableBeanFactory) registry;
        for (PoolDefinition pool : PoolDefinitions.in(environment)) {
            if (!beans.containsLocalBean(pool.name()) && isDeclared(beans, pool.name())) {
                continue; // A child context sees its parent's properties, and its beans too.
            }
            if (registry.isBeanNameInUse(pool.name())) {
                throw pool.invalidPool("Another bean is named " + pool.name() + ". Rename the pool or that bean.");
            }
            RootBeanDefinition definition =
                    define(pool.isScheduled() ? ScheduledPool.class : Pool.class, () -> build(pool, beans));
            definition.setAttribute(DECLARED, true);
            registry.registerBeanDefinition(pool.name(), definition);
        }
        Binder.get(environment)
                .bind(PoolDefinitions.TASK_EXECUTOR, String.class)
                .ifBound(name -> replaceApplicationExecutor(name.strip(), registry));
    }

    private static Pool build(PoolDefinition pool, BeanFactory beans) {
        List<TaskDecorator> decorators =
                beans.getBeanProvider(TaskDecorator.class).orderedStream().toList();
        return pool.build(builder -> {
            beans.getBeanProvider(dev.sluice.api.TaskDecorator.class)
                    .orderedStream()
                    .filter(decorator -> !(decorator instanceof TaskDecorator))
                    .forEachOrdered(builder::decorator);
            if (!decorators.isEmpty()) {
                builder.decorator(new CompositeTaskDecorator(decorators)::decorate);
            }
        });
    }

    private static void replaceApplicationExecutor(String pool, BeanDefinitionRegistry registry) {
        if (pool.isEmpty()) {
            return;
        }
        ListableBeanFactory beans = (ListableBeanFactory) registry;
        List<String> pools =
                List.of(BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, Pool.class, false, false));
        if (!pools.contains(pool)) {
            throw new InvalidConfigurationPropertyValueException(
                    PoolDefinitions.TASK_EXECUTOR, pool, "It must name a pool bean. The pool beans are " + pools + ".");
        }
        if (registry.containsBeanDefinition(APPLICATION_EXECUTOR)
                && isDefinedByBoot(registry.getBeanDefinition(APPLICATION_EXECUTOR))) {
            registry.removeBeanDefinition(APPLICATION_EXECUTOR);
        }
        for (String name : List.of(APPLICATION_EXECUTOR, DEFAULT_EXECUTOR)) {
            if (registry.containsBeanDefinition(name) || registry.isAlias(name)) {
                throw new InvalidConfigurationPropertyValueException(
                        PoolDefinitions.TASK_EXECUTOR,
                        pool,
                        "The application has its own bean named " + name + ". Remove that bean or this property.");
            }
        }
        registry.registerBeanDefinition(
                APPLICATION_EXECUTOR,
                define(PoolTaskExecutor.class, () -> new PoolTaskExecutor(beans.getBean(pool, Pool.class))));
        registry.registerAlias(APPLICATION_EXECUTOR, DEFAULT_EXECUTOR);
    }

    private static boolean isDefinedByBoot(BeanDefinition definition) {
        return String.valueOf(definition.getFactoryBeanName())
                .startsWith(TaskExecutionAutoConfiguration.class.getPackageName());
    }

    private static RootBeanDefinition define(Class<?> type, Supplier<?> supplier) {
        RootBeanDefinition definition = new RootBeanDefinition(type);
        definition.setInstanceSupplier(supplier);
        definition.setLazyInit(false); // A bad setting stops start-up under spring.main.lazy-initialization too.
        return definition;
    }
}

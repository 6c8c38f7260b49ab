package dev.sluice.spring;

import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.ScheduledPool;
import java.util.List;
import java.util.Optional;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.core.env.Environment;
import org.springframework.scheduling.annotation.AsyncAnnotationBeanPostProcessor;
import org.springframework.scheduling.config.TaskSchedulerRouter;

/** Puts pools in the place of Boot's own executor, scheduler and request threads, where a property asks for that. */
record BootExecutors(Environment environment, DefaultListableBeanFactory beans) {

    static final String SCHEDULER = TaskSchedulerRouter.DEFAULT_TASK_SCHEDULER_BEAN_NAME;

    private static final String APPLICATION_EXECUTOR =
            TaskExecutionAutoConfiguration.APPLICATION_TASK_EXECUTOR_BEAN_NAME;

    /** The bean that a plain {@code @Async} uses when Boot has left out its executor because the application has one. */
    private static final String DEFAULT_EXECUTOR = AsyncAnnotationBeanPostProcessor.DEFAULT_TASK_EXECUTOR_BEAN_NAME;

    /** The bean that {@code property} names, if it is set. */
    static Optional<String> beanNamedBy(Environment environment, String property) {
        return Optional.of(Binder.get(environment)
                        .bind(property, String.class)
                        .orElseGet(() -> "")
                        .strip())
                .filter(name -> !name.isEmpty());
    }

    void replace() {
        named(Declarations.TASK_EXECUTOR, Lane.class, "pool").ifPresent(pool -> {
            vacate(Declarations.TASK_EXECUTOR, pool, List.of(APPLICATION_EXECUTOR, DEFAULT_EXECUTOR));
            DeclaredBeans.register(
                    beans,
                    APPLICATION_EXECUTOR,
                    PoolTaskExecutor.class,
                    () -> new PoolTaskExecutor(beans.getBean(pool, Lane.class)));
            beans.registerAlias(APPLICATION_EXECUTOR, DEFAULT_EXECUTOR);
        });
        named(Declarations.TASK_SCHEDULER, ScheduledPool.class, "scheduled pool")
                .ifPresent(pool -> {
                    vacate(Declarations.TASK_SCHEDULER, pool, List.of(SCHEDULER));
                    DeclaredBeans.register(
                            beans,
                            SCHEDULER,
                            PoolTaskScheduler.class,
                            () -> new PoolTaskScheduler(beans.getBean(pool, ScheduledPool.class)));
                });
        named(Declarations.TOMCAT_EXECUTOR, Pool.class, "pool")
                .ifPresent(pool -> beans.addBeanPostProcessor(new TomcatPostProcessor(beans, pool)));
    }

    private Optional<String> named(String property, Class<?> type, String noun) {
        Optional<String> name = beanNamedBy(environment, property);
        if (name.isEmpty()) {
            return name;
        }
        List<String> candidates =
                List.of(BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type, false, false));
        if (!candidates.contains(name.get())) {
            throw new InvalidConfigurationPropertyValueException(
                    property,
                    name.get(),
                    "It must name a " + noun + " bean. The " + noun + " beans are " + candidates + "."
                            + (type == ScheduledPool.class ? " A pool with scheduled=true is one." : ""));
        }
        return name;
    }

    /** Removes Boot's beans of these names, and throws if the application has one of its own. */
    private void vacate(String property, String value, List<String> names) {
        for (String name : names) {
            if (beans.containsBeanDefinition(name) && isDefinedByBoot(name)) {
                beans.removeBeanDefinition(name);
            }
            if (beans.containsBeanDefinition(name) || beans.isAlias(name)) {
                throw new InvalidConfigurationPropertyValueException(
                        property,
                        value,
                        "The application has its own bean named " + name + ". Remove that bean or this property.");
            }
        }
    }

    private boolean isDefinedByBoot(String name) {
        return String.valueOf(beans.getBeanDefinition(name).getFactoryBeanName())
                .startsWith(TaskExecutionAutoConfiguration.class.getPackageName());
    }
}

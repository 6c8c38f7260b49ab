package dev.sluice.spring;

import static java.util.Objects.requireNonNullElseGet;
import static org.springframework.beans.factory.BeanFactoryUtils.beanNamesForTypeIncludingAncestors;
import static org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils.qualifiedBeanOfType;

import dev.sluice.ManualClock;
import dev.sluice.api.ScheduledPool;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanNotOfRequiredTypeException;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.SchedulingConfigurer;
import org.springframework.scheduling.concurrent.ConcurrentTaskScheduler;
import org.springframework.scheduling.config.ScheduledTaskRegistrar;
import org.springframework.scheduling.config.TaskSchedulerRouter;

/**
 * Routes {@code @Scheduled} jobs to a pool through a {@link PoolTaskScheduler}, and keeps declared pools from making
 * the default scheduler ambiguous. A scheduler that the application has set on the registrar stays.
 */
final class PoolSchedulingConfigurer implements SchedulingConfigurer {

    private final ConfigurableListableBeanFactory beans;

    PoolSchedulingConfigurer(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    @Override
    public void configureTasks(ScheduledTaskRegistrar registrar) {
        TaskScheduler springRouter = registrar.getScheduler();
        if (springRouter != null && springRouter.getClass() == TaskSchedulerRouter.class) {
            Router router = new Router(springRouter);
            router.setBeanFactory(beans);
            registrar.setTaskScheduler(router);
        }
    }

    /** The executor for jobs that name no scheduler, or null if that is not an executor bean. */
    private @Nullable ScheduledExecutorService defaultExecutor() {
        if (beanNamesForTypeIncludingAncestors(beans, TaskScheduler.class).length > 0) {
            return null;
        }
        List<String> all = List.of(beanNamesForTypeIncludingAncestors(beans, ScheduledExecutorService.class));
        ScheduledExecutorService onlyOrPrimary =
                beans.getBeanProvider(ScheduledExecutorService.class).getIfUnique();
        if (onlyOrPrimary != null) {
            return onlyOrPrimary;
        }
        List<String> own = all.stream()
                .filter(name -> !DeclaredBeans.isDeclared(beans, name))
                .toList();
        Stream<String> chosen = own.size() == 1
                ? own.stream()
                : all.stream().filter(TaskSchedulerRouter.DEFAULT_TASK_SCHEDULER_BEAN_NAME::equals);
        return chosen.findFirst()
                .map(name -> beans.getBean(name, ScheduledExecutorService.class))
                .orElse(null);
    }

    private static TaskScheduler adapt(ScheduledExecutorService executor) {
        return executor instanceof ScheduledPool pool
                ? new PoolTaskScheduler(pool)
                : new ConcurrentTaskScheduler(executor);
    }

    private final class Router extends TaskSchedulerRouter {

        /** Spring's own router. It has the fallback thread for when there is no scheduler bean, and Spring destroys it. */
        private final TaskScheduler springRouter;

        @SuppressWarnings("ThreadLocalUsage") // It belongs to this context's router.
        private final ThreadLocal<@Nullable Instant> lastReading = new ThreadLocal<>();

        Router(TaskScheduler springRouter) {
            this.springRouter = springRouter;
        }

        @Override
        protected TaskScheduler determineQualifiedScheduler(String qualifier) {
            try {
                return qualifiedBeanOfType(beans, TaskScheduler.class, qualifier);
            } catch (NoSuchBeanDefinitionException | BeanNotOfRequiredTypeException notATaskScheduler) {
                return adapt(qualifiedBeanOfType(beans, ScheduledExecutorService.class, qualifier));
            }
        }

        @Override
        protected TaskScheduler determineDefaultScheduler() {
            if (beans.containsBean(BootExecutors.SCHEDULER)
                    && DeclaredBeans.isDeclared(beans, BootExecutors.SCHEDULER)
                    && beans.getBean(BootExecutors.SCHEDULER) instanceof TaskScheduler named) {
                return named;
            }
            ScheduledExecutorService executor = defaultExecutor();
            return executor == null ? springRouter : adapt(executor);
        }

        /** Spring turns an initial delay into a start time by this clock, before it is known which scheduler gets the job. */
        @Override
        public Clock getClock() {
            InstantSource remembering = () -> {
                Instant now = Instant.now();
                lastReading.set(now);
                return now;
            };
            return remembering.withZone(ZoneId.systemDefault());
        }

        /** The same delay from now, on the clock of the job's scheduler, if that is a manual one. */
        private Instant onItsClock(Runnable job, Instant start) {
            Instant reading = requireNonNullElseGet(lastReading.get(), Instant::now);
            lastReading.remove();
            return determineTargetScheduler(job).getClock() instanceof ManualClock manual
                    ? manual.instant().plus(Duration.between(reading, start))
                    : start;
        }

        @Override
        public ScheduledFuture<?> schedule(Runnable job, Instant start) {
            return super.schedule(job, onItsClock(job, start));
        }

        @Override
        public ScheduledFuture<?> scheduleAtFixedRate(Runnable job, Instant start, Duration period) {
            return super.scheduleAtFixedRate(job, onItsClock(job, start), period);
        }

        @Override
        public ScheduledFuture<?> scheduleWithFixedDelay(Runnable job, Instant start, Duration delay) {
            return super.scheduleWithFixedDelay(job, onItsClock(job, start), delay);
        }
    }
}

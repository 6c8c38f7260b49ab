package dev.sluice.spring;

import dev.sluice.api.Monitored;
import dev.sluice.api.Pool;
import dev.sluice.api.ScheduledPool;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.DefaultSingletonBeanRegistry;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;
import org.springframework.scheduling.config.OneTimeTask;
import org.springframework.scheduling.config.ScheduledTask;
import org.springframework.scheduling.config.ScheduledTaskHolder;

/** Logs each pool's settings when the application starts, and stops the pools when it closes. */
final class PoolLifecycle implements SmartLifecycle {

    /**
     * Higher phases stop first: the web server, message listeners and Spring's executors, which all submit tasks. Beans of
     * lower phases, such as connection factories, and beans without a phase, are still there for the last tasks to use.
     */
    private static final int PHASE = ExecutorConfigurationSupport.DEFAULT_PHASE - 1;

    private static final String DEFERRED_SHUTDOWN = PoolLifecycle.class.getName() + ".deferredShutdown";

    private final ConfigurableApplicationContext context;
    private final ConfigurableListableBeanFactory beans;
    private final ExecutorBeanRegistry executors;
    private final Duration grace;
    private volatile boolean running;

    PoolLifecycle(ConfigurableApplicationContext context, ExecutorBeanRegistry executors) {
        this.context = context;
        this.executors = executors;
        beans = context.getBeanFactory();
        grace = executors.grace();
    }

    @Override
    public void start() {
        int processors = Runtime.getRuntime().availableProcessors();
        for (Monitored executor : executors.all()) {
            if (executor instanceof Pool) {
                PoolLog.info(executor, PoolLog.settingsOf(executor) + " (processors: " + processors + ")");
            } else if (!executor.settings().isEmpty()) {
                PoolLog.info(executor, PoolLog.settingsOf(executor));
            }
        }
        running = true;
    }

    /** Acts only on a close. A context that is stopped or paused, as between tests, may start again, and a pool cannot. */
    @Override
    public void stop() {
        if (!running || !context.isClosed()) {
            return;
        }
        running = false;
        List<ExecutorBean> all = executors.claimToStop();
        GracefulShutdown shutdown = new GracefulShutdown(all, grace);
        if (all.stream().anyMatch(executor -> executor.monitored() instanceof ScheduledPool)) {
            cancelJobs(shutdown);
        }
        shutdown.resumeAll();
        new DependentBeans(beans, all).stopFrom(PHASE, grace);
        shutdown.awaitAllIdle();
        Set<Monitored> deferred = deferShutdown(all, shutdown);
        shutdown.stop(all.stream()
                .filter(executor -> !deferred.contains(executor.monitored()))
                .toList());
    }

    /** Spring cancels its jobs only when their beans are destroyed, and until then a pool would wait for the next run. */
    private void cancelJobs(GracefulShutdown shutdown) {
        List<ScheduledTask> jobs = beans.getBeansOfType(ScheduledTaskHolder.class, false, false).values().stream()
                .flatMap(holder -> holder.getScheduledTasks().stream())
                .toList();
        jobs.stream().filter(job -> !(job.getTask() instanceof OneTimeTask)).forEach(job -> job.cancel(false));
        shutdown.cancelTimers(() -> jobs.stream().filter(this::isDueTooLate).forEach(job -> job.cancel(false)));
    }

    private boolean isDueTooLate(ScheduledTask job) {
        Instant due = job.nextExecution();
        return due != null && Duration.between(Instant.now(), due).compareTo(grace) > 0;
    }

    /**
     * Defers the shutdown of the executors that some bean's destroy method may use, and returns them. The shutdown becomes
     * a disposable bean on which those beans depend. Spring destroys the newest disposable bean first, but its dependents
     * before it. So the shutdown comes after those beans, and before all others.
     */
    private Set<Monitored> deferShutdown(List<ExecutorBean> all, GracefulShutdown shutdown) {
        Set<Monitored> deferred = new HashSet<>();
        if (beans instanceof DefaultSingletonBeanRegistry registry) {
            for (ExecutorBean executor : all) {
                for (String user : new DependentBeans(beans, List.of(executor)).withDestroyMethods()) {
                    registry.registerDependentBean(DEFERRED_SHUTDOWN, user);
                    deferred.add(executor.monitored());
                }
            }
            registry.registerDisposableBean(DEFERRED_SHUTDOWN, () -> {
                shutdown.awaitAllIdle();
                shutdown.stop(all); // The others have been stopped, and are skipped.
            });
        }
        return deferred;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }
}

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
     * Higher phases stop first: the web server, message listeners and Spring's executors, which all submit tasks. Lower
     * ones, such as connection factories, and all that is only destroyed, are still there for the last tasks to use.
     */
    private static final int PHASE = ExecutorConfigurationSupport.DEFAULT_PHASE - 1;

    private static final String LATE_STOP = PoolLifecycle.class.getName() + ".lateStop";

    private final ConfigurableApplicationContext context;
    private final ConfigurableListableBeanFactory beans;
    private final ExecutorBeans executors;
    private final Duration grace;
    private volatile boolean running;

    PoolLifecycle(ConfigurableApplicationContext context, ExecutorBeans executors) {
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
            }
        }
        running = true;
    }

    /** A context that is only stopped or paused, as between tests, may start again, which a pool cannot. */
    @Override
    public void stop() {
        if (!running || !context.isClosed()) {
            return;
        }
        running = false;
        List<ExecutorBean> all = executors.takeToStop();
        JointStop stop = new JointStop(all, grace);
        if (all.stream().anyMatch(executor -> executor.monitored() instanceof ScheduledPool)) {
            cancelJobs(stop);
        }
        stop.resumeAll();
        new Dependents(beans, all).stopFrom(PHASE, grace);
        stop.awaitAllIdle();
        Set<Monitored> late = stopLate(all, stop);
        stop.stop(all.stream()
                .filter(executor -> !late.contains(executor.monitored()))
                .toList());
    }

    /** Spring cancels its jobs only when their beans are destroyed, and until then a pool would wait for the next run. */
    private void cancelJobs(JointStop stop) {
        List<ScheduledTask> jobs = beans.getBeansOfType(ScheduledTaskHolder.class, false, false).values().stream()
                .flatMap(holder -> holder.getScheduledTasks().stream())
                .toList();
        jobs.stream().filter(job -> !(job.getTask() instanceof OneTimeTask)).forEach(job -> job.cancel(false));
        stop.cancelTimers(() -> jobs.stream().filter(this::isDueTooLate).forEach(job -> job.cancel(false)));
    }

    private boolean isDueTooLate(ScheduledTask job) {
        Instant due = job.nextExecution();
        return due != null && Duration.between(Instant.now(), due).compareTo(grace) > 0;
    }

    /**
     * Arranges the stop of the executors that some bean's destroy method may use, and returns them. Spring destroys what
     * was registered last first, but its dependents before it. So that stop comes after those beans, and before the rest.
     */
    private Set<Monitored> stopLate(List<ExecutorBean> all, JointStop stop) {
        Set<Monitored> late = new HashSet<>();
        if (beans instanceof DefaultSingletonBeanRegistry registry) {
            for (ExecutorBean executor : all) {
                for (String user : new Dependents(beans, List.of(executor)).withDestroyMethods()) {
                    registry.registerDependentBean(LATE_STOP, user);
                    late.add(executor.monitored());
                }
            }
            registry.registerDisposableBean(LATE_STOP, () -> {
                stop.awaitAllIdle();
                stop.stop(all); // The others have been stopped, and are passed over.
            });
        }
        return late;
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

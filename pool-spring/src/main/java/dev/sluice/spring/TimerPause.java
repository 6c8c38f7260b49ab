package dev.sluice.spring;

import dev.sluice.api.Pool;
import dev.sluice.api.ScheduledPool;
import java.util.ArrayList;
import java.util.List;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;

/** Pauses the scheduled pools while their context is stopped or paused, as between tests, so that no job starts. */
final class TimerPause implements SmartLifecycle {

    private final ConfigurableApplicationContext context;
    private final ExecutorBeans executors;

    /** Not those that were paused already, which stay so. */
    private final List<Pool> paused = new ArrayList<>();

    private boolean running;

    TimerPause(ConfigurableApplicationContext context, ExecutorBeans executors) {
        this.context = context;
        this.executors = executors;
    }

    @Override
    public synchronized void start() {
        paused.forEach(Pool::resume);
        paused.clear();
        running = true;
    }

    @Override
    public synchronized void stop() {
        running = false;
        for (ExecutorBean executor : executors.toStop()) {
            if (!context.isClosed() && executor.monitored() instanceof ScheduledPool pool && !pool.isPaused()) {
                pool.pause();
                paused.add(pool);
            }
        }
    }

    @Override
    public synchronized boolean isRunning() {
        return running;
    }

    /** Last to stop and first to start, since other beans may wait for a task as they do either. */
    @Override
    public int getPhase() {
        return Integer.MIN_VALUE;
    }
}

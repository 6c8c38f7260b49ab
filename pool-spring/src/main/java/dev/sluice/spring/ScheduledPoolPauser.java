package dev.sluice.spring;

import dev.sluice.api.Pool;
import dev.sluice.api.ScheduledPool;
import java.util.ArrayList;
import java.util.List;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;

/** Pauses the scheduled pools while their context is stopped or paused, as between tests, so that no job starts. */
final class ScheduledPoolPauser implements SmartLifecycle {

    private final ConfigurableApplicationContext context;
    private final ExecutorBeanRegistry executors;

    /** The pools that this paused. One that was paused already is not among them, and stays paused. */
    private final List<Pool> paused = new ArrayList<>();

    private boolean running;

    ScheduledPoolPauser(ConfigurableApplicationContext context, ExecutorBeanRegistry executors) {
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

    /** Last to stop and first to start, since other beans may wait for a task while they stop or start. */
    @Override
    public int getPhase() {
        return Integer.MIN_VALUE;
    }
}

package dev.sluice.internal.pool;

import dev.sluice.api.PoolState;
import dev.sluice.internal.task.Endings;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Moves a pool out of RUNNING. {@link Termination} takes it from there. */
final class Shutdown {

    private final Manager manager;
    private final AtomicInteger underWay = new AtomicInteger();

    Shutdown(Manager manager) {
        this.manager = manager;
    }

    /** While this is true the pool must not end: a caller has yet to tell the listeners, or to count its tasks. */
    boolean isUnderWay() {
        return underWay.get() > 0;
    }

    void shutdown() {
        underWay.incrementAndGet();
        try {
            advanceTo(PoolState.SHUTDOWN);
            manager.serveQueue();
        } finally {
            underWay.decrementAndGet();
            manager.termination().attempt();
        }
    }

    List<Runnable> shutdownNow() {
        underWay.incrementAndGet();
        try {
            advanceTo(PoolState.STOP);
            manager.crew().roster().workers().forEach(worker -> worker.thread().interrupt());
            List<Runnable> unrun = new ArrayList<>();
            manager.queue().drain().forEach(task -> manager.desk().count(Endings.handBack(task, unrun)));
            manager.layers().all().forEach(layer -> layer.removeAll(task -> Endings.handBack(task, unrun)));
            return unrun;
        } finally {
            underWay.decrementAndGet();
            manager.queueShrank();
        }
    }

    private void advanceTo(PoolState state) {
        if (manager.control().advanceTo(state)) {
            manager.wakeWorkers();
            manager.queue().wakeSubmitters();
            manager.listeners().stateChanged(state);
            manager.layers().all().forEach(Layer::poolChanged);
        }
    }
}

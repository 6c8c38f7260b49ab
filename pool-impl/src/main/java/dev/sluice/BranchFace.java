package dev.sluice;

import dev.sluice.api.Monitored;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.internal.lane.AbstractChildExecutor;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** What the faces of lanes and of keyed executors share. */
abstract class BranchFace implements Monitored {

    private final AbstractChildExecutor child;

    BranchFace(AbstractChildExecutor child) {
        this.child = child;
    }

    @Override
    public String name() {
        return child.name();
    }

    @Override
    public PoolState state() {
        return child.state();
    }

    @Override
    public PoolConfig config() {
        return child.config();
    }

    @Override
    public PoolStats stats() {
        return child.stats();
    }

    @Override
    public void addListener(PoolListener listener) {
        child.addListener(listener);
    }

    @Override
    public void removeListener(PoolListener listener) {
        child.removeListener(listener);
    }

    public void shutdown() {
        child.shutdown();
    }

    public List<Runnable> shutdownNow() {
        return child.shutdownNow();
    }

    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return child.awaitTermination(unit.toNanos(timeout));
    }

    public void close() {
        shutdown();
        if (!child.isOwnThread()) {
            Closing.await(child::awaitTermination, this::shutdownNow);
        }
    }

    @Override
    public String toString() {
        return child.toString();
    }
}

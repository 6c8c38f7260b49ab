package dev.sluice;

import dev.sluice.api.Monitored;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.internal.layer.Branch;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** What the faces of lanes and of keyed executors share. */
abstract class BranchFace implements Monitored {

    private final Branch branch;

    BranchFace(Branch branch) {
        this.branch = branch;
    }

    @Override
    public String name() {
        return branch.name();
    }

    @Override
    public PoolState state() {
        return branch.state();
    }

    @Override
    public PoolConfig config() {
        return branch.config();
    }

    @Override
    public PoolStats stats() {
        return branch.stats();
    }

    @Override
    public void addListener(PoolListener listener) {
        branch.addListener(listener);
    }

    @Override
    public void removeListener(PoolListener listener) {
        branch.removeListener(listener);
    }

    public void shutdown() {
        branch.shutdown();
    }

    public List<Runnable> shutdownNow() {
        return branch.shutdownNow();
    }

    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return branch.awaitTermination(unit.toNanos(timeout));
    }

    public void close() {
        shutdown();
        if (!branch.isOwnThread()) {
            Closing.await(branch::awaitTermination, this::shutdownNow);
        }
    }

    @Override
    public String toString() {
        return branch.toString();
    }
}

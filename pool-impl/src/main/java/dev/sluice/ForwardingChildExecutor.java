package dev.sluice;

import static java.util.Objects.requireNonNull;

import dev.sluice.api.Lane;
import dev.sluice.api.Monitored;
import dev.sluice.api.MonitoredMXBean;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.internal.executor.Lifecycle;
import dev.sluice.internal.lane.AbstractChildExecutor;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.management.ObjectName;

/**
 * The public methods that lanes and keyed executors share. Users get this and not the child executor itself, whose
 * internal methods reflection would find. Nothing here is final, since frameworks make proxies by subclassing.
 */
abstract class ForwardingChildExecutor implements Monitored {

    private final AbstractChildExecutor<?> child;
    private final AtomicBoolean shownOverJmx = new AtomicBoolean();

    ForwardingChildExecutor(AbstractChildExecutor<?> child) {
        this.child = child;
    }

    /** Adds this to its pool's list. It is not done by the constructor, since other threads read that list. */
    void list() {
        child.setPublicView(this);
    }

    /** Does nothing the second time. */
    void showOverJmx() {
        if (!shownOverJmx.getAndSet(true)) {
            ObjectName name = new MonitoredMXBeanImpl(this, MonitoredMXBean.class)
                    .register(this instanceof Lane ? "Lane" : "KeyedExecutor");
            TerminationHook.install(this, child::hasEnded, () -> MonitoredMXBeanImpl.unregister(name));
        }
    }

    @Override
    public String name() {
        return child.context().name();
    }

    @Override
    public PoolState state() {
        return child.state();
    }

    @Override
    public PoolConfig config() {
        return child.context().config();
    }

    @Override
    public PoolStats stats() {
        return child.stats();
    }

    @Override
    public void addListener(PoolListener listener) {
        child.context().listeners().add(requireNonNull(listener, "listener"));
    }

    @Override
    public void removeListener(PoolListener listener) {
        child.context().listeners().remove(listener);
    }

    public void shutdown() {
        child.lifecycle().shutdown();
    }

    public List<Runnable> shutdownNow() {
        return child.lifecycle().shutdownNow(null);
    }

    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return child.lifecycle().awaitTermination(unit.toNanos(timeout));
    }

    public boolean isShutdown() {
        return state() != PoolState.RUNNING;
    }

    public boolean isTerminated() {
        return child.isTerminated();
    }

    public void close() {
        shutdown();
        if (!child.isOwnThread()) {
            Lifecycle.awaitClosed(this::awaitTermination, this::shutdownNow);
        }
    }

    @Override
    public String toString() {
        return child.toString();
    }
}

package dev.sluice;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.ListenableFuture;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.KeyedSettings;
import dev.sluice.api.Lane;
import dev.sluice.api.LaneSettings;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolDump;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.api.Priority;
import dev.sluice.api.StopReport;
import dev.sluice.api.internal.KeyedSettingsImpl;
import dev.sluice.api.internal.LaneSettingsImpl;
import dev.sluice.internal.diagnostics.StagedStop;
import dev.sluice.internal.keyed.KeyedCore;
import dev.sluice.internal.lane.FifoLane;
import dev.sluice.internal.lane.PriorityLanes;
import dev.sluice.internal.pool.ChildExecutor;
import dev.sluice.internal.pool.PoolSpec;
import dev.sluice.internal.submit.Submitter;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** The {@link Pool} that users hold. It is not final, since frameworks make proxies by subclassing. */
class PoolImpl extends SluiceExecutor implements Pool, LaneMethods {

    private final ImmutableMap<Priority, LaneImpl> priorityLanes;
    private final Submitter submitter;
    private volatile boolean shownOverJmx;

    PoolImpl(PoolSpec spec, boolean prioritized) {
        super(spec);
        if (prioritized) {
            PriorityLanes lanes = new PriorityLanes(core);
            priorityLanes = Maps.immutableEnumMap(Maps.toMap(
                    EnumSet.allOf(Priority.class),
                    priority -> priority == Priority.NORMAL
                            ? new NormalPriorityLane(core, lanes.lane(priority))
                            : new LaneImpl(core, lanes.lane(priority))));
            priorityLanes.values().forEach(LaneImpl::list);
            submitter = requireNonNull(priorityLanes.get(Priority.NORMAL)).submitter();
        } else {
            priorityLanes = ImmutableMap.of();
            submitter = core.submitter();
        }
        core.startWorkersIfNeeded(); // A plugged-in queue may hold tasks already.
    }

    /** A view of {@code other}, on the same core. */
    PoolImpl(SluiceExecutor other) {
        super(other);
        priorityLanes = ImmutableMap.of();
        submitter = core.submitter();
    }

    @Override
    public Submitter submitter() {
        return submitter;
    }

    @Override
    public long cancelQueued(Predicate<Object> filter) {
        return LaneMethods.cancelQueued(filter, core.remover()::removeIf);
    }

    @Override
    public void pause() {
        core.setPaused(true);
    }

    @Override
    public void resume() {
        core.setPaused(false);
    }

    @Override
    public boolean isPaused() {
        return core.isPaused();
    }

    @Override
    public PoolDump dump() {
        return diagnostics.dump();
    }

    @Override
    public StopReport stop(Duration grace, Duration afterInterrupt) {
        return new StagedStop(core, false).run(grace, afterInterrupt);
    }

    @Override
    public Lane lane(String name, Consumer<LaneSettings> edit) {
        LaneSettingsImpl settings = new LaneSettingsImpl();
        edit.accept(settings);
        LaneSettingsImpl overlay = new LaneSettingsImpl(settings);
        ConfigChecks.checkHandler(overlay.apply(config()));
        return publish(new LaneImpl(core, FifoLane.open(core, nameOfChild(name), overlay)));
    }

    @Override
    public <K> KeyedExecutor<K> keyed(String name, Consumer<KeyedSettings> edit) {
        KeyedSettingsImpl settings = new KeyedSettingsImpl();
        edit.accept(settings);
        return publish(new KeyedExecutorImpl<K>(new KeyedCore(core, nameOfChild(name), settings.copy())));
    }

    private <C extends ForwardingChildExecutor> C publish(C child) {
        child.list();
        try {
            if (shownOverJmx) {
                child.showOverJmx();
            }
            return child;
        } catch (RuntimeException | Error thrown) {
            child.shutdown(); // Its caller never gets it, and it would keep its name.
            throw thrown;
        }
    }

    @Override
    public List<Lane> lanes() {
        return children(Lane.class).toList();
    }

    @Override
    public List<KeyedExecutor<?>> keyedExecutors() {
        return children(KeyedExecutor.class)
                .<KeyedExecutor<?>>map(keyed -> keyed)
                .toList();
    }

    private <C> Stream<C> children(Class<C> type) {
        return core.children().stream()
                .map(ChildExecutor::publicView)
                .filter(type::isInstance)
                .map(type::cast);
    }

    private String nameOfChild(String name) {
        return name() + "/" + ConfigChecks.checkName(name);
    }

    @Override
    public Lane priority(Priority level) {
        Lane lane = priorityLanes.get(requireNonNull(level, "level is null. Use HIGH, NORMAL or LOW."));
        checkState(lane != null, "Pool \"%s\" has no levels of priority. Build it with priorities().", name());
        return lane;
    }

    @Override
    public Pool asPool() {
        return this;
    }

    @Override
    public String name() {
        return core.name();
    }

    @Override
    public PoolState state() {
        return core.state();
    }

    @Override
    public PoolConfig config() {
        return core.config();
    }

    @Override
    public void reconfigure(Consumer<PoolConfig.Builder> change) {
        core.reconfigure(current -> {
            PoolConfig.Builder settings = current.toBuilder();
            change.accept(settings);
            PoolConfig changed = settings.build();
            ConfigChecks.checkAdaptive(current, changed);
            ConfigChecks.checkMaxWait(changed, core.hasBuiltInQueue());
            ConfigChecks.checkLaneBound(changed, core.laneBound() != null);
            return core.followsJdkRules()
                    ? ConfigChecks.checkForJdkRules(changed)
                    : ConfigChecks.checkChange(current, changed, !priorityLanes.isEmpty());
        });
    }

    @Override
    public Map<String, String> settings() {
        return config().toSettings();
    }

    @Override
    public void reconfigure(Map<?, ?> byName) {
        reconfigure(settings -> settings.settings(byName));
    }

    @Override
    public PoolStats stats() {
        return core.stats();
    }

    @Override
    public void addListener(PoolListener listener) {
        core.context().listeners().add(requireNonNull(listener, "listener"));
    }

    @Override
    public void removeListener(PoolListener listener) {
        core.context().listeners().remove(listener);
    }

    /** Runs {@code action} once, when this pool terminates; at once if it has already. */
    void atTermination(Runnable action) {
        TerminationHook.install(this, core::hasEnded, action);
    }

    /** Registers this pool, its lanes and its keyed executors, now and later, each until it terminates. */
    ObjectName showOverJmx() {
        ObjectName name = new PoolMXBeanImpl(this).register("Pool");
        atTermination(() -> MonitoredMXBeanImpl.unregister(name));
        shownOverJmx = true; // Before the list is read, since a new lane is listed and then reads this.
        children(ForwardingChildExecutor.class).forEach(ForwardingChildExecutor::showOverJmx);
        return name;
    }

    @Override
    public boolean awaitIdle(long timeout, TimeUnit unit) throws InterruptedException {
        return core.awaitIdle(unit.toNanos(timeout));
    }

    // The superclass's versions of these would otherwise take precedence over those of LaneMethods.

    @Override
    public void execute(Runnable task) {
        submitter.execute(task);
    }

    @Override
    public <T extends @Nullable Object> ListenableFuture<T> submit(Callable<T> task) {
        return LaneMethods.super.submit(task);
    }

    @Override
    public ListenableFuture<?> submit(Runnable task) {
        return LaneMethods.super.submit(task);
    }

    @Override
    public <T extends @Nullable Object> ListenableFuture<T> submit(Runnable task, T result) {
        return LaneMethods.super.submit(task, result);
    }

    @Override
    public <T extends @Nullable Object> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks)
            throws InterruptedException {
        return LaneMethods.super.invokeAll(tasks);
    }

    @Override
    public <T extends @Nullable Object> List<Future<T>> invokeAll(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit) throws InterruptedException {
        return LaneMethods.super.invokeAll(tasks, timeout, unit);
    }

    @Override
    public <T extends @Nullable Object> T invokeAny(Collection<? extends Callable<T>> tasks)
            throws InterruptedException, ExecutionException {
        return LaneMethods.super.invokeAny(tasks);
    }

    @Override
    public <T extends @Nullable Object> T invokeAny(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        return LaneMethods.super.invokeAny(tasks, timeout, unit);
    }
}

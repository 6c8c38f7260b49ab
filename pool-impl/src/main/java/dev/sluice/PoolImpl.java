package dev.sluice;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.ListenableFuture;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Ending;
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
import dev.sluice.internal.keyed.KeyedExecutorImpl;
import dev.sluice.internal.lane.FifoLane;
import dev.sluice.internal.lane.PriorityLanes;
import dev.sluice.internal.pool.PoolSpec;
import dev.sluice.internal.submit.Submitter;
import dev.sluice.internal.task.Callables;
import dev.sluice.internal.task.Invocations;
import dev.sluice.internal.util.Platform;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The {@link Pool} face of a core: Sluice's own futures, on top of all that the JDK face has. */
class PoolImpl extends SluiceExecutor implements Pool, LaneMethods {

    private final ImmutableMap<Priority, LaneImpl> levels;
    private final Submitter submitter;

    PoolImpl(PoolSpec spec, boolean prioritized) {
        super(spec);
        if (prioritized) {
            PriorityLanes lines = new PriorityLanes(core);
            levels = Maps.immutableEnumMap(Maps.toMap(
                    EnumSet.allOf(Priority.class),
                    level -> level == Priority.NORMAL
                            ? new NormalPriorityLane(lines.lane(level))
                            : new LaneImpl(lines.lane(level))));
            submitter = requireNonNull(levels.get(Priority.NORMAL)).submitter();
        } else {
            levels = ImmutableMap.of();
            submitter = core.submitter();
        }
        core.startWorkersIfNeeded();
    }

    /** A second face on the core of a {@code SluiceExecutor}. */
    PoolImpl(SluiceExecutor other) {
        super(other);
        levels = ImmutableMap.of();
        submitter = core.submitter();
    }

    @Override
    public Submitter submitter() {
        return submitter;
    }

    @Override
    public void execute(Runnable task) {
        submitter.execute(task);
    }

    @Override
    public void removeIf(Predicate<Runnable> filter, Function<Runnable, Ending> ender) {
        core.remover().removeIf(filter, ender);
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
        UnaryOperator<PoolConfig> overlay = settings.overlay();
        ConfigChecks.checkHandler(overlay.apply(config()));
        return new LaneImpl(FifoLane.lane(core, nameOfLane(name), overlay));
    }

    @Override
    public <K> KeyedExecutor<K> keyed(String name, Consumer<KeyedSettings> edit) {
        KeyedSettingsImpl settings = new KeyedSettingsImpl();
        edit.accept(settings);
        return new KeyedFace<>(new KeyedExecutorImpl(core, nameOfLane(name), settings));
    }

    private String nameOfLane(String name) {
        return name() + "/" + ConfigChecks.checkName(name);
    }

    @Override
    public Lane priority(Priority level) {
        Lane lane = levels.get(requireNonNull(level, "level is null. Use HIGH, NORMAL or LOW."));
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
            return core.followsJdkRules()
                    ? ConfigChecks.checkForJdkRules(changed)
                    : ConfigChecks.checkChange(current, changed, !levels.isEmpty());
        });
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

    @Override
    public <T extends @Nullable Object> ListenableFuture<T> submit(Callable<T> task) {
        return submitter.submit(task, Deadlines.none());
    }

    @Override
    public ListenableFuture<?> submit(Runnable task) {
        return this.<@Nullable Void>submit(task, null);
    }

    @Override
    public <T extends @Nullable Object> ListenableFuture<T> submit(Runnable task, T result) {
        return submit(Callables.of(task, result));
    }

    @Override
    public <T extends @Nullable Object> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks)
            throws InterruptedException {
        return invokeAll(tasks, Platform.FOREVER, TimeUnit.NANOSECONDS);
    }

    @Override
    public <T extends @Nullable Object> List<Future<T>> invokeAll(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit) throws InterruptedException {
        return new Invocations(this, core.platform()).all(tasks, submitter::newFuture, unit.toNanos(timeout));
    }

    @Override
    public boolean awaitIdle(long timeout, TimeUnit unit) throws InterruptedException {
        return core.awaitIdle(unit.toNanos(timeout));
    }

    @Override
    <T extends @Nullable Object> RunnableFuture<T> newCandidate(Callable<T> task) {
        return submitter.newFuture(task);
    }
}

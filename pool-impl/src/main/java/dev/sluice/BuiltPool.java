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
import dev.sluice.internal.layer.Keys;
import dev.sluice.internal.layer.Levels;
import dev.sluice.internal.layer.Line;
import dev.sluice.internal.pool.Blueprint;
import dev.sluice.internal.pool.Intake;
import dev.sluice.internal.task.Invocations;
import dev.sluice.internal.task.Work;
import dev.sluice.internal.wait.Platform;
import dev.sluice.internal.watch.StagedStop;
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

/** The {@link Pool} face of a manager: Sluice's own futures, on top of all that the JDK face has. */
class BuiltPool extends SluiceExecutor implements Pool, Front {

    private final ImmutableMap<Priority, LaneFace> levels;
    private final Intake intake;

    BuiltPool(Blueprint blueprint, boolean prioritized) {
        super(blueprint);
        if (prioritized) {
            Levels lines = new Levels(manager);
            levels = Maps.immutableEnumMap(Maps.toMap(
                    EnumSet.allOf(Priority.class),
                    level -> level == Priority.NORMAL
                            ? new NormalLevelFace(lines.line(level))
                            : new LaneFace(lines.line(level))));
            intake = requireNonNull(levels.get(Priority.NORMAL)).intake();
        } else {
            levels = ImmutableMap.of();
            intake = manager.intake();
        }
        manager.serveQueue();
    }

    /** A second face on the manager of a {@code SluiceExecutor}. */
    BuiltPool(SluiceExecutor other) {
        super(other);
        levels = ImmutableMap.of();
        intake = manager.intake();
    }

    @Override
    public Intake intake() {
        return intake;
    }

    @Override
    public void execute(Runnable task) {
        intake.execute(task);
    }

    @Override
    public void removeIf(Predicate<Runnable> filter, Function<Runnable, Ending> ender) {
        manager.removals().removeIf(filter, ender);
    }

    @Override
    public void pause() {
        manager.pause().set(true);
    }

    @Override
    public void resume() {
        manager.pause().set(false);
    }

    @Override
    public boolean isPaused() {
        return manager.pause().isOn();
    }

    @Override
    public PoolDump dump() {
        return diagnostics.dump();
    }

    @Override
    public StopReport stop(Duration grace, Duration afterInterrupt) {
        return new StagedStop(manager, false).run(grace, afterInterrupt);
    }

    @Override
    public Lane lane(String name, Consumer<LaneSettings> edit) {
        LaneSettings settings = new LaneSettings();
        edit.accept(settings);
        UnaryOperator<PoolConfig> overlay = settings.overlay();
        Rules.checkHandler(overlay.apply(config()));
        return new LaneFace(Line.lane(manager, nameOfLane(name), overlay));
    }

    @Override
    public <K> KeyedExecutor<K> keyed(String name, Consumer<KeyedSettings> edit) {
        KeyedSettings settings = new KeyedSettings();
        edit.accept(settings);
        return new KeyedFace<>(new Keys(manager, nameOfLane(name), settings));
    }

    private String nameOfLane(String name) {
        return name() + "/" + Rules.checkName(name);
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
        return manager.name();
    }

    @Override
    public PoolState state() {
        return manager.state();
    }

    @Override
    public PoolConfig config() {
        return manager.config();
    }

    @Override
    public void reconfigure(Consumer<PoolConfig.Builder> change) {
        manager.reconfigure(current -> {
            PoolConfig.Builder settings = current.toBuilder();
            change.accept(settings);
            PoolConfig changed = settings.build();
            return manager.followsJdkRules()
                    ? Rules.checkForJdkFace(changed)
                    : Rules.checkChange(current, changed, !levels.isEmpty());
        });
    }

    @Override
    public PoolStats stats() {
        return manager.stats();
    }

    @Override
    public void addListener(PoolListener listener) {
        manager.addListener(requireNonNull(listener, "listener"));
    }

    @Override
    public void removeListener(PoolListener listener) {
        manager.removeListener(listener);
    }

    @Override
    public <T extends @Nullable Object> ListenableFuture<T> submit(Callable<T> task) {
        return intake.submit(task, Deadlines.none());
    }

    @Override
    public ListenableFuture<?> submit(Runnable task) {
        return this.<@Nullable Void>submit(task, null);
    }

    @Override
    public <T extends @Nullable Object> ListenableFuture<T> submit(Runnable task, T result) {
        return submit(Work.of(task, result));
    }

    @Override
    public <T extends @Nullable Object> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks)
            throws InterruptedException {
        return invokeAll(tasks, Platform.FOREVER, TimeUnit.NANOSECONDS);
    }

    @Override
    public <T extends @Nullable Object> List<Future<T>> invokeAll(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit) throws InterruptedException {
        return new Invocations(this, manager.platform()).all(tasks, intake::newFuture, unit.toNanos(timeout));
    }

    @Override
    public boolean awaitIdle(long timeout, TimeUnit unit) throws InterruptedException {
        return manager.awaitIdle(unit.toNanos(timeout));
    }

    @Override
    <T extends @Nullable Object> RunnableFuture<T> newCandidate(Callable<T> task) {
        return intake.newFuture(task);
    }
}

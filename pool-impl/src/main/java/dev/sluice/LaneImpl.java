package dev.sluice;

import dev.sluice.api.Lane;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.internal.LaneSettingsImpl;
import dev.sluice.internal.lane.FifoLane;
import dev.sluice.internal.pool.ParentPool;
import dev.sluice.internal.submit.Submitter;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The {@link Lane} that users hold. */
class LaneImpl extends ForwardingChildExecutor implements LaneMethods {

    private final FifoLane lane;
    private final Submitter submitter;

    LaneImpl(ParentPool pool, FifoLane lane) {
        super(lane);
        this.lane = lane;
        submitter = pool.submitterFor(lane);
    }

    @Override
    public Submitter submitter() {
        return submitter;
    }

    @Override
    public long cancelQueued(Predicate<Object> filter) {
        return LaneMethods.cancelQueued(filter, lane::removeIf);
    }

    @Override
    public Map<String, String> settings() {
        return lane.context().overlay() instanceof LaneSettingsImpl own ? own.toSettings() : Map.of();
    }

    @Override
    public void reconfigure(Map<?, ?> byName) {
        change((settings, ofPool) -> new LaneSettingsImpl(settings).settings(byName));
    }

    @Override
    public void reconfigure(Consumer<PoolConfig.Builder> change) {
        change((settings, ofPool) -> settings.changedBy(change, ofPool));
    }

    private void change(BiFunction<LaneSettingsImpl, PoolConfig, LaneSettingsImpl> change) {
        lane.reconfigure(current -> {
            if (!(current instanceof LaneSettingsImpl settings)) {
                throw new IllegalStateException(
                        "Lane \"" + name() + "\" has the settings of its pool. Reconfigure that instead.");
            }
            PoolConfig ofPool = lane.context().poolControl().config();
            LaneSettingsImpl changed = change.apply(settings, ofPool);
            ConfigChecks.checkHandler(changed.apply(ofPool));
            return changed;
        });
    }
}

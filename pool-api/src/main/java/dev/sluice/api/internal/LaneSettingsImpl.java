package dev.sluice.api.internal;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.LaneSettings;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectHandler;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Collects the settings of a lane. As a function, it makes them from those of its pool. */
public final class LaneSettingsImpl implements LaneSettings, UnaryOperator<PoolConfig> {

    /** By name, the value of {@code threads} that follows the pool's. */
    private static final String ALL = "all";

    private static final SettingsByName<LaneSettingsImpl> BY_NAME = new SettingsByName<LaneSettingsImpl>("a lane")
            .withText("threads", LaneSettingsImpl::printThreads, LaneSettingsImpl::parseThreads)
            .with("queue-capacity", Setting.QUEUE_CAPACITY, lane -> lane.queueCapacity, LaneSettingsImpl::queueCapacity)
            .with("adaptive", Setting.ADAPTIVE, lane -> lane.adaptive, LaneSettingsImpl::adaptive)
            .with(
                    "max-wait",
                    Setting.MAX_WAIT,
                    lane -> Optional.ofNullable(lane.maxWait),
                    (lane, limit) -> lane.maxWait(limit.orElse(null)))
            .with("on-reject", Setting.ON_REJECT, lane -> lane.rejectHandler, LaneSettingsImpl::onReject);

    private @Nullable Integer threads;
    int queueCapacity = Setting.QUEUE_CAPACITY.defaultValue();
    AdaptiveMode adaptive = Setting.ADAPTIVE.defaultValue();

    @Nullable
    Duration maxWait;

    RejectHandler rejectHandler = Setting.ON_REJECT.defaultValue();

    /** Starts from the defaults. */
    public LaneSettingsImpl() {}

    /** A copy, which a caller that has kept {@code other} cannot change. */
    public LaneSettingsImpl(LaneSettingsImpl other) {
        threads = other.threads;
        queueCapacity = other.queueCapacity;
        adaptive = other.adaptive;
        maxWait = other.maxWait;
        rejectHandler = other.rejectHandler;
    }

    @Override
    public LaneSettings threads(int threads) {
        this.threads = checkThreads(threads);
        return this;
    }

    String printThreads() {
        return threads == null ? ALL : Setting.THREADS.print(threads);
    }

    void parseThreads(SettingValue text) {
        threads = SettingValue.normalize(text.text()).equals(ALL) ? null : checkThreads(Setting.THREADS.parse(text));
    }

    static int checkThreads(int threads) {
        checkArgument(threads >= 1, "threads is %s, but must be at least 1. Leave it out for the default.", threads);
        return threads;
    }

    @Override
    public LaneSettings queueCapacity(int capacity) {
        queueCapacity = Setting.QUEUE_CAPACITY.check(capacity);
        return this;
    }

    @Override
    public LaneSettings unboundedQueue() {
        return queueCapacity(PoolConfig.UNBOUNDED);
    }

    @Override
    public LaneSettings adaptive(AdaptiveMode mode) {
        adaptive = Setting.ADAPTIVE.check(mode);
        return this;
    }

    @Override
    public LaneSettings maxWait(@Nullable Duration limit) {
        maxWait = Setting.MAX_WAIT.check(Optional.ofNullable(limit)).orElse(null);
        return this;
    }

    @Override
    public LaneSettings onReject(RejectHandler handler) {
        rejectHandler = Setting.ON_REJECT.check(handler);
        return this;
    }

    @Override
    public LaneSettingsImpl settings(Map<?, ?> byName) {
        BY_NAME.apply(byName, this, new LaneSettingsImpl(this));
        return this;
    }

    public Map<String, String> toSettings() {
        return BY_NAME.print(this);
    }

    @Override
    public PoolConfig apply(PoolConfig pool) {
        return pool.toBuilder()
                .coreThreads(0)
                .maxThreads(requireNonNullElse(threads, pool.maxThreads()))
                .queueCapacity(queueCapacity)
                .adaptive(adaptive)
                .maxWait(maxWait)
                .onReject(rejectHandler)
                .build();
    }

    /** A copy with {@code change} applied. That is offered a pool's setters, and may use those that a lane has. */
    public LaneSettingsImpl changedBy(Consumer<PoolConfig.Builder> change, PoolConfig pool) {
        PoolConfig before = apply(pool);
        PoolConfig.Builder edited = before.toBuilder();
        change.accept(edited);
        PoolConfig wanted = edited.build();

        LaneSettingsImpl changed = new LaneSettingsImpl(this);
        if (wanted.maxThreads() != before.maxThreads() || wanted.coreThreads() == wanted.maxThreads()) {
            changed.threads(wanted.maxThreads());
            wanted = edited.coreThreads(0).build(); // threads(n) has set that too, and a lane keeps none.
        }
        changed.queueCapacity(wanted.queueCapacity())
                .adaptive(wanted.adaptive())
                .maxWait(wanted.maxWait().orElse(null))
                .onReject(wanted.rejectHandler());

        Map<String, ?> others = Maps.difference(changed.apply(pool).toSettings(), wanted.toSettings())
                .entriesDiffering();
        checkArgument(
                others.isEmpty(),
                "%s cannot be changed on a lane, which has only threads, queue-capacity, adaptive, max-wait and"
                        + " on-reject of its own. Reconfigure its pool instead.",
                String.join(" and ", others.keySet()));
        return changed;
    }
}

package dev.sluice.api.internal;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.KeyedSettings;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectHandler;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Collects the settings of a keyed executor. As a function, it makes them from those of its pool. */
public final class KeyedSettingsImpl implements KeyedSettings, UnaryOperator<PoolConfig> {

    private static final SettingsByName<KeyedSettingsImpl> BY_NAME = new SettingsByName<KeyedSettingsImpl>(
                    "a keyed executor")
            .withText("threads", keys -> keys.lane.printThreads(), (keys, text) -> keys.lane.parseThreads(text))
            .with("adaptive", Setting.ADAPTIVE, keys -> keys.lane.adaptive, KeyedSettingsImpl::adaptive)
            .with("capacity", Setting.QUEUE_CAPACITY, keys -> keys.lane.queueCapacity, KeyedSettingsImpl::capacity)
            .with(
                    "capacity-per-key",
                    Setting.QUEUE_CAPACITY,
                    keys -> keys.capacityPerKey,
                    KeyedSettingsImpl::capacityPerKey)
            .withText(
                    "after-failure",
                    keys -> Ascii.toLowerCase(keys.afterFailure.name()),
                    (keys, text) -> keys.afterFailure(text.asAfterFailure()))
            .with("on-reject", Setting.ON_REJECT, keys -> keys.lane.rejectHandler, KeyedSettingsImpl::onReject);

    private final LaneSettingsImpl lane;
    private int capacityPerKey = PoolConfig.UNBOUNDED;
    private AfterFailure afterFailure = AfterFailure.CONTINUE;

    /** Starts from the defaults. */
    public KeyedSettingsImpl() {
        lane = new LaneSettingsImpl();
    }

    private KeyedSettingsImpl(KeyedSettingsImpl other) {
        lane = new LaneSettingsImpl(other.lane);
        capacityPerKey = other.capacityPerKey;
        afterFailure = other.afterFailure;
    }

    @Override
    public KeyedSettings threads(int threads) {
        lane.threads(threads);
        return this;
    }

    @Override
    public KeyedSettings adaptive(AdaptiveMode mode) {
        lane.adaptive(mode);
        return this;
    }

    @Override
    public KeyedSettings capacity(int tasks) {
        lane.queueCapacity(checkBound("capacity", tasks));
        return this;
    }

    @Override
    public KeyedSettings capacityPerKey(int tasks) {
        capacityPerKey = checkBound("capacityPerKey", tasks);
        return this;
    }

    public int capacityPerKey() {
        return capacityPerKey;
    }

    @Override
    public KeyedSettings afterFailure(AfterFailure choice) {
        afterFailure = requireNonNull(choice, "afterFailure is null. Use CONTINUE or HALT.");
        return this;
    }

    public AfterFailure afterFailure() {
        return afterFailure;
    }

    @Override
    public KeyedSettings onReject(RejectHandler handler) {
        checkArgument(
                handler != RejectHandler.callerRuns(),
                "onReject is callerRuns(), but that would run a task ahead of those that wait for its key. Use block().");
        lane.onReject(handler);
        return this;
    }

    @Override
    public KeyedSettingsImpl settings(Map<?, ?> byName) {
        BY_NAME.apply(byName, this, copy());
        return this;
    }

    public Map<String, String> toSettings() {
        return BY_NAME.print(this);
    }

    /** Those that cannot change once the executor is open. */
    public Map<String, String> fixedSettings() {
        return Maps.filterKeys(toSettings(), List.of("capacity-per-key", "after-failure")::contains);
    }

    @Override
    public PoolConfig apply(PoolConfig pool) {
        return lane.apply(pool);
    }

    /** A copy, which a caller that has kept these settings cannot change. */
    public KeyedSettingsImpl copy() {
        return new KeyedSettingsImpl(this);
    }

    /** A copy with {@code change} applied, for an executor that exists. */
    public KeyedSettingsImpl changedBy(Consumer<KeyedSettings> change) {
        KeyedSettingsImpl changed = copy();
        change.accept(changed);
        checkUnchanged("capacityPerKey", capacityPerKey, changed.capacityPerKey);
        checkUnchanged("afterFailure", afterFailure, changed.afterFailure);
        return changed.copy();
    }

    private static void checkUnchanged(String name, Object before, Object after) {
        checkArgument(
                after.equals(before),
                "%s is %s, but was fixed at %s when the executor was opened. Leave it out, or open a new one.",
                name,
                after,
                before);
    }

    static int checkBound(String name, int tasks) {
        checkArgument(
                tasks >= 1,
                "%s is %s, but must be at least 1, since it counts running tasks too. Use Integer.MAX_VALUE for no bound.",
                name,
                tasks);
        return tasks;
    }
}

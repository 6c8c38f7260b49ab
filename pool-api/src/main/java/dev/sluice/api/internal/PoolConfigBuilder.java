package dev.sluice.api.internal;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Growth;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.Sizing;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Collects the values of {@link Setting}s, fills in the defaults and checks the rules between them. */
public final class PoolConfigBuilder implements PoolConfig.Builder {

    static final int DEFAULT_MAX_ADAPTIVE = 1_000;

    private static final int DEFAULT_MAX_VIRTUAL_THREADS = 10_000;

    /** The settings that were given. Each value has the type of its key. */
    private final Map<Setting<?>, Object> values;

    /** Whether these are the settings of a pool that exists, whose fixed settings cannot change. */
    private final boolean live;

    /** Starts from the defaults, for a new pool. */
    public PoolConfigBuilder() {
        this(Map.of(), false);
    }

    private PoolConfigBuilder(Map<Setting<?>, Object> values, boolean live) {
        this.values = new HashMap<>(values);
        this.live = live;
    }

    public PoolConfigBuilder copy() {
        return new PoolConfigBuilder(values, live);
    }

    /** Whether {@code setting} was given a value, even if that is its default. */
    public boolean isSet(Setting<?> setting) {
        return values.containsKey(setting);
    }

    /** The value that was given, or else the default. */
    @SuppressWarnings("unchecked") // Only set() stores a value.
    public <T> T get(Setting<T> setting) {
        return isSet(setting) ? (T) requireNonNull(values.get(setting)) : setting.defaultValue();
    }

    /** Checks and stores a value. A live pool accepts a fixed one unchanged, so that its settings file can be reloaded. */
    public <T> PoolConfigBuilder set(Setting<T> setting, T value) {
        checkArgument(
                !live || setting.scope() != Setting.Scope.FIXED || value.equals(values.get(setting)),
                "this is fixed when a pool is built. Leave it out, or build a new pool.");
        setting.check(value);
        if (setting.equals(Setting.THREADS)) {
            values.put(Setting.CORE_THREADS, value);
            values.put(Setting.MAX_THREADS, value);
        } else {
            values.put(setting, value);
        }
        return this;
    }

    @Override
    public PoolConfigBuilder threads(int threads) {
        return set(Setting.THREADS, threads);
    }

    @Override
    public PoolConfigBuilder coreThreads(int threads) {
        return set(Setting.CORE_THREADS, threads);
    }

    @Override
    public PoolConfigBuilder maxThreads(int threads) {
        return set(Setting.MAX_THREADS, threads);
    }

    @Override
    public PoolConfigBuilder keepAlive(Duration keepAlive) {
        return set(Setting.KEEP_ALIVE, keepAlive);
    }

    @Override
    public PoolConfigBuilder coreThreadsTimeOut(boolean timeOut) {
        return set(Setting.CORE_THREADS_TIME_OUT, timeOut);
    }

    @Override
    public PoolConfigBuilder queueCapacity(int capacity) {
        return set(Setting.QUEUE_CAPACITY, capacity);
    }

    @Override
    public PoolConfigBuilder unboundedQueue() {
        return queueCapacity(PoolConfig.UNBOUNDED);
    }

    @Override
    public PoolConfigBuilder totalLaneCapacity(int capacity) {
        return set(Setting.TOTAL_LANE_CAPACITY, capacity);
    }

    @Override
    public PoolConfigBuilder growth(Growth growth) {
        return set(Setting.GROWTH, growth);
    }

    @Override
    public PoolConfigBuilder adaptive(AdaptiveMode mode) {
        return set(Setting.ADAPTIVE, mode);
    }

    @Override
    public PoolConfigBuilder maxWait(@Nullable Duration limit) {
        return set(Setting.MAX_WAIT, Optional.ofNullable(limit));
    }

    @Override
    public PoolConfigBuilder onReject(RejectHandler handler) {
        return set(Setting.ON_REJECT, handler);
    }

    @Override
    public PoolConfigBuilder deadlines(Deadlines limits) {
        requireNonNull(limits, "deadlines is null. Use Deadlines.none() for no limit.");
        return set(Setting.QUEUE_DEADLINE, limits.queue()).set(Setting.RUN_DEADLINE, limits.run());
    }

    @Override
    public PoolConfigBuilder watchTasksLongerThan(@Nullable Duration threshold) {
        return set(Setting.WATCH_TASKS_LONGER_THAN, Optional.ofNullable(threshold));
    }

    @Override
    public PoolConfigBuilder watchSaturationLongerThan(@Nullable Duration threshold) {
        return set(Setting.WATCH_SATURATION_LONGER_THAN, Optional.ofNullable(threshold));
    }

    @Override
    public PoolConfigBuilder settings(Map<?, ?> byName) {
        PoolConfigBuilder edited = copy(); // A bad value must leave this builder as it was.
        Map<String, SettingValue> texts =
                SettingsParser.resolve(byName, Lists.transform(Setting.all(), Setting::name), "");
        for (Setting<?> setting : Setting.all()) {
            SettingValue text = texts.get(setting.name());
            if (text != null) {
                edited.setFromText(setting, text);
            }
        }
        values.putAll(edited.values);
        return this;
    }

    private <T> void setFromText(Setting<T> setting, SettingValue text) {
        text.applyUnlessSame(isSet(setting) ? print(setting) : null, () -> set(setting, setting.parse(text)));
    }

    /** The settings that cannot change on a live pool, by name. */
    public Map<String, String> fixedSettings() {
        Map<String, String> byName = new LinkedHashMap<>();
        for (Setting<?> setting : Setting.all()) {
            if (setting.scope() == Setting.Scope.FIXED) {
                byName.put(setting.name(), print(setting));
            }
        }
        return byName;
    }

    <T> String print(Setting<T> setting) {
        return setting.print(get(setting));
    }

    @Override
    public PoolConfig build() {
        PoolConfigBuilder complete = copy();
        if (!live) {
            complete.fillInSizes();
        }
        PoolConfig config = new PoolConfigImpl(complete);
        checkArgument(
                config.coreThreads() <= config.maxThreads(),
                "coreThreads is %s, but must not exceed maxThreads, which is %s. Raise maxThreads or lower coreThreads.",
                config.coreThreads(),
                config.maxThreads());
        checkArgument(
                !(config.coreThreadsTimeOut() && config.keepAlive().isZero()),
                "keepAlive is zero, but must be positive when coreThreadsTimeOut is true. Raise keepAlive, or use"
                        + " coreThreads(0).");
        return config;
    }

    /** A size that was not set moves just far enough to fit one that was. In a pool that cannot grow, it matches it. */
    private void fillInSizes() {
        boolean virtual = get(Setting.VIRTUAL_THREADS);
        boolean adaptive = get(Setting.ADAPTIVE) == AdaptiveMode.ON;
        if ((virtual || adaptive) && !isSet(Setting.GROWTH)) {
            growth(Growth.THREADS_FIRST);
        }
        boolean queueFirst = get(Setting.GROWTH) == Growth.QUEUE_FIRST;
        boolean cannotGrow = queueFirst && get(Setting.QUEUE_CAPACITY) == PoolConfig.UNBOUNDED;
        int usual = virtual ? DEFAULT_MAX_VIRTUAL_THREADS : Sizing.cpuBound();
        if (!isSet(Setting.CORE_THREADS)) {
            int max = isSet(Setting.MAX_THREADS) ? get(Setting.MAX_THREADS) : usual;
            coreThreads(virtual && !queueFirst ? 0 : cannotGrow ? max : Math.min(max, usual));
        }
        if (!isSet(Setting.MAX_THREADS)) {
            int most = adaptive ? Math.max(usual, DEFAULT_MAX_ADAPTIVE) : cannotGrow ? 1 : usual;
            maxThreads(Math.max(get(Setting.CORE_THREADS), most));
        }
    }

    /** A builder with these values, for a pool that exists. */
    PoolConfigBuilder copyForLivePool() {
        return new PoolConfigBuilder(values, true);
    }
}

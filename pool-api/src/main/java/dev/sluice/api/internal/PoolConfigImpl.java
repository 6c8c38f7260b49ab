package dev.sluice.api.internal;

import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableMap;
import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Growth;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectHandler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Settings that have been completed and checked. The fixed ones are kept for {@link #toBuilder}, and not compared. */
final class PoolConfigImpl implements PoolConfig {

    /** Never changed or handed out. */
    private final PoolConfigBuilder values;

    // Copies of the values that a pool reads for each task or each wait, where a lookup would be too slow.
    private final int coreThreads;
    private final int maxThreads;
    private final Duration keepAlive;
    private final boolean coreThreadsTimeOut;
    private final int queueCapacity;
    private final int totalLaneCapacity;
    private final Growth growth;
    private final AdaptiveMode adaptive;
    private final Optional<Duration> maxWait;
    private final RejectHandler rejectHandler;
    private final Deadlines deadlines;

    /** Takes ownership of {@code values}. */
    PoolConfigImpl(PoolConfigBuilder values) {
        this.values = values;
        coreThreads = values.get(Setting.CORE_THREADS);
        maxThreads = values.get(Setting.MAX_THREADS);
        keepAlive = values.get(Setting.KEEP_ALIVE);
        coreThreadsTimeOut = values.get(Setting.CORE_THREADS_TIME_OUT);
        queueCapacity = values.get(Setting.QUEUE_CAPACITY);
        totalLaneCapacity = values.get(Setting.TOTAL_LANE_CAPACITY);
        growth = values.get(Setting.GROWTH);
        adaptive = values.get(Setting.ADAPTIVE);
        maxWait = values.get(Setting.MAX_WAIT);
        rejectHandler = values.get(Setting.ON_REJECT);
        Deadlines inQueue =
                values.get(Setting.QUEUE_DEADLINE).map(Deadlines::inQueue).orElse(Deadlines.none());
        deadlines = values.get(Setting.RUN_DEADLINE).map(inQueue::withRun).orElse(inQueue);
    }

    @Override
    public int coreThreads() {
        return coreThreads;
    }

    @Override
    public int maxThreads() {
        return maxThreads;
    }

    @Override
    public Duration keepAlive() {
        return keepAlive;
    }

    @Override
    public boolean coreThreadsTimeOut() {
        return coreThreadsTimeOut;
    }

    @Override
    public int queueCapacity() {
        return queueCapacity;
    }

    @Override
    public int totalLaneCapacity() {
        return totalLaneCapacity;
    }

    @Override
    public Growth growth() {
        return growth;
    }

    @Override
    public AdaptiveMode adaptive() {
        return adaptive;
    }

    @Override
    public Optional<Duration> maxWait() {
        return maxWait;
    }

    @Override
    public RejectHandler rejectHandler() {
        return rejectHandler;
    }

    @Override
    public Deadlines deadlines() {
        return deadlines;
    }

    @Override
    public Optional<Duration> watchTasksLongerThan() {
        return values.get(Setting.WATCH_TASKS_LONGER_THAN);
    }

    @Override
    public Optional<Duration> watchSaturationLongerThan() {
        return values.get(Setting.WATCH_SATURATION_LONGER_THAN);
    }

    @Override
    public Builder toBuilder() {
        return values.copyForLivePool();
    }

    @Override
    public Map<String, String> toSettings() {
        ImmutableMap.Builder<String, String> byName = ImmutableMap.builder();
        for (Setting<?> setting : liveValues().keySet()) {
            byName.put(setting.name(), values.print(setting));
        }
        return byName.buildOrThrow();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PoolConfigImpl that && liveValues().equals(that.liveValues());
    }

    @Override
    public int hashCode() {
        return new ArrayList<>(liveValues().values()).hashCode();
    }

    /** Uses the names of the setters, and leaves out the limits that are off. */
    @Override
    public String toString() {
        Map<String, Object> shown = new LinkedHashMap<>();
        liveValues().forEach((setting, value) -> {
            if (value.equals(Optional.empty())
                    || value == AdaptiveMode.OFF
                    || (setting.equals(Setting.TOTAL_LANE_CAPACITY) && totalLaneCapacity == UNBOUNDED)) {
                return;
            }
            if (List.of(Setting.QUEUE_DEADLINE, Setting.RUN_DEADLINE).contains(setting)) {
                shown.put("deadlines", deadlines);
            } else {
                boolean asText = value instanceof Optional || setting.equals(Setting.QUEUE_CAPACITY);
                shown.put(setting.camelCaseName(), asText ? values.print(setting) : value);
            }
        });
        return "PoolConfig[" + Joiner.on(", ").withKeyValueSeparator('=').join(shown) + "]";
    }

    private Map<Setting<?>, Object> liveValues() {
        Map<Setting<?>, Object> live = new LinkedHashMap<>();
        for (Setting<?> setting : Setting.all()) {
            if (setting.scope() == Setting.Scope.LIVE) {
                live.put(setting, values.get(setting));
            }
        }
        return live;
    }
}

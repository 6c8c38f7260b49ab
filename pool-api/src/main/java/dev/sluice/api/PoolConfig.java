package dev.sluice.api;

import com.google.common.collect.ImmutableMap;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The settings of a pool that can change while it runs. Immutable; {@link PoolSettings} describes each one. */
public final class PoolConfig {

    /** The {@link #queueCapacity()} of a queue with no bound. */
    public static final int UNBOUNDED = Integer.MAX_VALUE;

    private final int coreThreads;
    private final int maxThreads;
    private final Duration keepAlive;
    private final boolean coreThreadsTimeOut;
    private final int queueCapacity;
    private final Growth growth;
    private final RejectHandler rejectHandler;
    private final Deadlines deadlines;
    private final @Nullable Duration longTask;
    private final @Nullable Duration longSaturation;
    private final ImmutableMap<String, Object> fixedByName;

    PoolConfig(
            int coreThreads,
            int maxThreads,
            Duration keepAlive,
            boolean coreThreadsTimeOut,
            int queueCapacity,
            Growth growth,
            RejectHandler rejectHandler,
            Deadlines deadlines,
            @Nullable Duration longTask,
            @Nullable Duration longSaturation,
            ImmutableMap<String, Object> fixedByName) {
        this.fixedByName = fixedByName;
        this.longTask = longTask;
        this.longSaturation = longSaturation;
        this.coreThreads = coreThreads;
        this.maxThreads = maxThreads;
        this.keepAlive = keepAlive;
        this.coreThreadsTimeOut = coreThreadsTimeOut;
        this.queueCapacity = queueCapacity;
        this.growth = growth;
        this.rejectHandler = rejectHandler;
        this.deadlines = deadlines;
    }

    /** Starts from the defaults. */
    public static Builder builder() {
        return new Builder(ImmutableMap.of());
    }

    /** Starts from these settings. */
    public Builder toBuilder() {
        return new Builder(fixedByName)
                .coreThreads(coreThreads)
                .maxThreads(maxThreads)
                .keepAlive(keepAlive)
                .coreThreadsTimeOut(coreThreadsTimeOut)
                .queueCapacity(queueCapacity)
                .growth(growth)
                .onReject(rejectHandler)
                .deadlines(deadlines)
                .watchTasksLongerThan(longTask)
                .watchSaturationLongerThan(longSaturation);
    }

    /**
     * These settings by name, as {@link PoolSettings#settings(Map)} takes them. A reject handler that is not one of
     * Sluice's is named too, but only settings that have that handler already will take the name back.
     */
    public Map<String, String> toSettings() {
        return NamedSettings.describe(this);
    }

    /** How many threads stay when idle. */
    public int coreThreads() {
        return coreThreads;
    }

    /** The most threads that the pool may have. */
    public int maxThreads() {
        return maxThreads;
    }

    /** How long a surplus thread stays idle before it exits. */
    public Duration keepAlive() {
        return keepAlive;
    }

    /** Whether core threads also exit after the keep-alive. */
    public boolean coreThreadsTimeOut() {
        return coreThreadsTimeOut;
    }

    /** How many tasks may wait: 0 for direct hand-off, or {@link #UNBOUNDED}. */
    public int queueCapacity() {
        return queueCapacity;
    }

    /** Whether a busy pool queues first or starts threads first. */
    public Growth growth() {
        return growth;
    }

    /** What happens to a task that the pool cannot take. */
    public RejectHandler rejectHandler() {
        return rejectHandler;
    }

    /** The limits on how long each task may wait and run. */
    public Deadlines deadlines() {
        return deadlines;
    }

    /** How long a task may run before the watchdog reports it. */
    public Optional<Duration> watchTasksLongerThan() {
        return Optional.ofNullable(longTask);
    }

    /** How long the pool may be saturated before the watchdog reports it. */
    public Optional<Duration> watchSaturationLongerThan() {
        return Optional.ofNullable(longSaturation);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PoolConfig that && values().equals(that.values());
    }

    @Override
    public int hashCode() {
        return values().hashCode();
    }

    @Override
    public String toString() {
        return "PoolConfig[coreThreads=" + coreThreads + ", maxThreads=" + maxThreads + ", keepAlive=" + keepAlive
                + ", coreThreadsTimeOut=" + coreThreadsTimeOut
                + ", queueCapacity=" + (queueCapacity == UNBOUNDED ? "unbounded" : queueCapacity)
                + ", growth=" + growth + ", onReject=" + rejectHandler
                + (deadlines.isNone() ? "" : ", deadlines=" + deadlines)
                + (longTask == null ? "" : ", watchTasksLongerThan=" + longTask)
                + (longSaturation == null ? "" : ", watchSaturationLongerThan=" + longSaturation) + "]";
    }

    private List<Object> values() {
        return List.of(
                coreThreads,
                maxThreads,
                keepAlive,
                coreThreadsTimeOut,
                queueCapacity,
                growth,
                rejectHandler,
                deadlines,
                watchTasksLongerThan(),
                watchSaturationLongerThan());
    }

    /** Settings being edited, as {@link Pool#reconfigure} offers them. */
    public static final class Builder extends PoolSettings<Builder> {

        private Builder(ImmutableMap<String, Object> fixedByName) {
            this.fixedByName = fixedByName;
        }

        /**
         * Returns the settings.
         *
         * @throws IllegalArgumentException if they contradict each other
         */
        public PoolConfig build() {
            return toConfig();
        }

        @Override
        protected Builder blank() {
            return new Builder(fixedByName);
        }

        /** Lets an unchanged one pass, so that the file which built a pool can be applied again. */
        @Override
        protected void setAtBuild(String name, Object value) {
            if (!value.equals(fixedByName.get(name))) {
                super.setAtBuild(name, value);
            }
        }

        @Override
        protected Builder self() {
            return this;
        }
    }
}

package dev.sluice.api.internal;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.api.LaneSettings;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectHandler;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Collects the settings of a lane. */
public final class LaneSettingsImpl implements LaneSettings {

    private @Nullable Integer threads;
    private int queueCapacity = Setting.QUEUE_CAPACITY.defaultValue();
    private RejectHandler rejectHandler = Setting.ON_REJECT.defaultValue();

    @Override
    public LaneSettings threads(int threads) {
        checkArgument(threads >= 1, "threads is %s, but must be at least 1. Leave it out for no limit.", threads);
        this.threads = threads;
        return this;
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
    public LaneSettings onReject(RejectHandler handler) {
        rejectHandler = Setting.ON_REJECT.check(handler);
        return this;
    }

    /** A function from the pool's settings to the lane's. Later calls of the setters do not change it. */
    public UnaryOperator<PoolConfig> overlay() {
        Integer limit = threads;
        int capacity = queueCapacity;
        RejectHandler handler = rejectHandler;
        return pool -> pool.toBuilder()
                .coreThreads(0)
                .maxThreads(requireNonNullElse(limit, pool.maxThreads()))
                .queueCapacity(capacity)
                .onReject(handler)
                .build();
    }
}

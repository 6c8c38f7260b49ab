package dev.sluice.api;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The settings of a lane, as {@link Pool#lane} offers them. Each setter checks its value at once. */
public final class LaneSettings {

    private @Nullable Integer threads;
    private int queueCapacity = PoolSettings.DEFAULT_CAPACITY;
    private RejectHandler rejectHandler = RejectHandler.abort();

    /** Starts from the defaults. */
    public LaneSettings() {}

    /** The most of the pool's threads that the lane may use at once. By default, all of them. */
    public LaneSettings threads(int threads) {
        checkArgument(threads >= 1, "threads is %s, but must be at least 1. Leave it out for no limit.", threads);
        this.threads = threads;
        return this;
    }

    /** How many tasks the lane holds beyond those that it may run at once. By default, 65,536. */
    public LaneSettings queueCapacity(int capacity) {
        queueCapacity = PoolSettings.checkCapacity(capacity);
        return this;
    }

    /** Lets tasks wait in any number, until memory runs out. */
    public LaneSettings unboundedQueue() {
        return queueCapacity(PoolConfig.UNBOUNDED);
    }

    /** What happens to a task that the lane cannot take. By default, {@link RejectHandler#abort()}. */
    public LaneSettings onReject(RejectHandler handler) {
        rejectHandler = PoolSettings.checkHandler(handler);
        return this;
    }

    /** These settings as they are now, as a function from the pool's settings to the lane's. */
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

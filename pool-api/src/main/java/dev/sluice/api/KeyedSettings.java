package dev.sluice.api;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import java.util.function.UnaryOperator;

/** The settings of a {@link KeyedExecutor}, as {@link Pool#keyed} offers them. Each setter checks its value at once. */
public final class KeyedSettings {

    private final LaneSettings lane = new LaneSettings();
    private int capacityPerKey = PoolConfig.UNBOUNDED;
    private AfterFailure afterFailure = AfterFailure.CONTINUE;

    /** Starts from the defaults. */
    public KeyedSettings() {}

    /** The most keys that may run at once. By default, as many as the pool has threads. */
    public KeyedSettings threads(int threads) {
        lane.threads(threads);
        return this;
    }

    /** The most tasks that may be pending, running ones included, over all keys. By default, 65,536. */
    public KeyedSettings capacity(int tasks) {
        lane.queueCapacity(checkBound("capacity", tasks));
        return this;
    }

    /** The most tasks that may be pending for one key, its running one included. By default, only the total counts. */
    public KeyedSettings capacityPerKey(int tasks) {
        capacityPerKey = checkBound("capacityPerKey", tasks);
        return this;
    }

    /** The bound on one key. */
    public int capacityPerKey() {
        return capacityPerKey;
    }

    /** What a key does once one of its tasks has failed. By default it continues. */
    public KeyedSettings afterFailure(AfterFailure choice) {
        afterFailure = requireNonNull(choice, "afterFailure is null. Use CONTINUE or HALT.");
        return this;
    }

    /** What a key does after a failure. */
    public AfterFailure afterFailure() {
        return afterFailure;
    }

    /** What happens to a task for which there is no room. By default, {@link RejectHandler#abort()}. */
    public KeyedSettings onReject(RejectHandler handler) {
        checkArgument(
                handler != RejectHandler.callerRuns(),
                "onReject is callerRuns(), but that would run a task ahead of those that wait for its key. Use block().");
        lane.onReject(handler);
        return this;
    }

    /** See {@link LaneSettings#overlay()}. */
    public UnaryOperator<PoolConfig> overlay() {
        return lane.overlay();
    }

    private static int checkBound(String name, int tasks) {
        checkArgument(
                tasks >= 1,
                "%s is %s, but must be at least 1, since it counts running tasks too. Use Integer.MAX_VALUE for no bound.",
                name,
                tasks);
        return tasks;
    }
}

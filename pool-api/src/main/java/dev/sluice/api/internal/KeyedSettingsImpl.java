package dev.sluice.api.internal;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.sluice.api.AfterFailure;
import dev.sluice.api.KeyedSettings;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectHandler;
import java.util.function.UnaryOperator;

/** Collects the settings of a keyed executor. */
public final class KeyedSettingsImpl implements KeyedSettings {

    private final LaneSettingsImpl lane = new LaneSettingsImpl();
    private int capacityPerKey = PoolConfig.UNBOUNDED;
    private AfterFailure afterFailure = AfterFailure.CONTINUE;

    @Override
    public KeyedSettings threads(int threads) {
        lane.threads(threads);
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

    /** See {@link LaneSettingsImpl#overlay()}. */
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

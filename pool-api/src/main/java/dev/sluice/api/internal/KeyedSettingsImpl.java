package dev.sluice.api.internal;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.KeyedSettings;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectHandler;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Collects the settings of a keyed executor. As a function, it makes them from those of its pool. */
public final class KeyedSettingsImpl implements KeyedSettings, UnaryOperator<PoolConfig> {

    private static final String THREADS_PER_KEY = "threads-per-key";
    private static final String NONE = "none";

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
            .withText(THREADS_PER_KEY, KeyedSettingsImpl::printThreadsPerKey, KeyedSettingsImpl::parseThreadsPerKey)
            .with(
                    "max-wait",
                    Setting.MAX_WAIT,
                    keys -> Optional.ofNullable(keys.lane.maxWait),
                    (keys, limit) -> keys.maxWait(limit.orElse(null)))
            .withText(
                    "oldest-first",
                    keys -> String.valueOf(keys.oldestFirst),
                    (keys, text) -> keys.oldestFirst(text.asBoolean()))
            .withText(
                    "after-failure",
                    keys -> Ascii.toLowerCase(keys.afterFailure.name()),
                    (keys, text) -> keys.afterFailure(text.asAfterFailure()))
            .with("on-reject", Setting.ON_REJECT, keys -> keys.lane.rejectHandler, KeyedSettingsImpl::onReject);

    private final LaneSettingsImpl lane;
    private int capacityPerKey = PoolConfig.UNBOUNDED;
    private @Nullable Integer threadsPerKey;
    private boolean oldestFirst;
    private AfterFailure afterFailure = AfterFailure.CONTINUE;

    /** Starts from the defaults. */
    public KeyedSettingsImpl() {
        lane = new LaneSettingsImpl();
    }

    private KeyedSettingsImpl(KeyedSettingsImpl other) {
        lane = new LaneSettingsImpl(other.lane);
        capacityPerKey = other.capacityPerKey;
        threadsPerKey = other.threadsPerKey;
        oldestFirst = other.oldestFirst;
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
    public KeyedSettings threadsPerKey(int threads) {
        checkArgument(
                threads >= 1, "threadsPerKey is %s, but must be at least 1. Leave it out for the default.", threads);
        threadsPerKey = threads;
        return this;
    }

    public int threadsPerKey() {
        return threadsPerKey == null ? 1 : threadsPerKey;
    }

    public boolean isBulkhead() {
        return threadsPerKey != null;
    }

    private String printThreadsPerKey() {
        return threadsPerKey == null ? NONE : Setting.THREADS.print(threadsPerKey);
    }

    private void parseThreadsPerKey(SettingValue text) {
        if (SettingValue.normalize(text.text()).equals(NONE)) {
            threadsPerKey = null;
        } else {
            threadsPerKey(text.asThreads());
        }
    }

    @Override
    public KeyedSettings maxWait(@Nullable Duration limit) {
        lane.maxWait(limit);
        return this;
    }

    @Override
    public KeyedSettings oldestFirst(boolean oldestFirst) {
        this.oldestFirst = oldestFirst;
        return this;
    }

    public boolean isOldestFirst() {
        return oldestFirst;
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
        Map<String, String> fixed = new LinkedHashMap<>(toSettings());
        fixed.keySet().retainAll(List.of("capacity-per-key", "oldest-first", "after-failure"));
        fixed.put(THREADS_PER_KEY, isBulkhead() ? "a number" : NONE); // One number can be changed for another.
        return fixed;
    }

    @Override
    public PoolConfig apply(PoolConfig pool) {
        checkArgument(
                threadsPerKey() == 1 || afterFailure != AfterFailure.HALT,
                "threadsPerKey is %s, but must be 1 under afterFailure HALT, since a key's later tasks would have started"
                        + " before it halts. Change one of the two.",
                threadsPerKey);
        checkArgument(
                !isBulkhead() || !oldestFirst,
                "oldestFirst is true, but must be false with threadsPerKey, since a key with a backlog would go ahead of all"
                        + " others. Leave one of the two out.");
        checkArgument(
                lane.maxWait == null || isBulkhead(),
                "maxWait is %s, but a keyed executor can have one only with threadsPerKey. Open it with threadsPerKey(1),"
                        + " which keeps each key's order.",
                lane.maxWait);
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
        checkUnchanged("oldestFirst", oldestFirst, changed.oldestFirst);
        if (isBulkhead() != changed.isBulkhead()) {
            checkUnchanged("threadsPerKey", isBulkhead() ? "a number" : NONE, changed.printThreadsPerKey());
        }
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

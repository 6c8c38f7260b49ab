package dev.sluice.api;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.base.CaseFormat;
import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The table of settings by name. Maps, properties files, JMX and Spring all come through here. */
final class NamedSettings {

    private record Row(String name, BiConsumer<PoolSettings<?>, SettingValue> setter) {}

    /** In the order that they are applied: {@code threads} comes before the two that refine it. */
    private static final ImmutableList<Row> TABLE = ImmutableList.of(
            new Row("threads", (pool, value) -> pool.threads(value.asThreads())),
            new Row("core-threads", (pool, value) -> pool.coreThreads(value.asThreads())),
            new Row("max-threads", (pool, value) -> pool.maxThreads(value.asThreads())),
            new Row("keep-alive", (pool, value) -> pool.keepAlive(value.asDuration())),
            new Row("core-threads-time-out", (pool, value) -> pool.coreThreadsTimeOut(value.asBoolean())),
            new Row("queue-capacity", (pool, value) -> pool.queueCapacity(value.asBound())),
            new Row("growth", (pool, value) -> pool.growth(value.asGrowth())),
            new Row("on-reject", (pool, value) -> pool.onReject(value.asHandler(pool.rejectHandler()))),
            new Row("queue-deadline", (pool, value) -> pool.queueDeadline(value.asDurationOrNone())),
            new Row("run-deadline", (pool, value) -> pool.runDeadline(value.asDurationOrNone())),
            new Row("watch-tasks-longer-than", (pool, value) -> pool.watchTasksLongerThan(value.asDurationOrNone())),
            new Row(
                    "watch-saturation-longer-than",
                    (pool, value) -> pool.watchSaturationLongerThan(value.asDurationOrNone())),
            fixed("spinning", SettingValue::asBoolean),
            fixed("priorities", SettingValue::asBoolean),
            fixed("virtual-threads", SettingValue::asBoolean),
            fixed("max-timers", SettingValue::asBound),
            fixed("cancel-timers-on-shutdown", SettingValue::asBoolean),
            fixed("jmx", SettingValue::asBoolean),
            fixed("stop-on-exit", value -> Optional.ofNullable(value.asDurationOrNone())));

    private static final ImmutableMap<String, Row> BY_FOLDED_NAME =
            Maps.uniqueIndex(TABLE, row -> SettingValue.fold(row.name));

    /** What other pools call these. They are not accepted, but lead to the right suggestion. */
    private static final ImmutableMap<String, String> ELSEWHERE = ImmutableMap.of(
            "pool-size", "threads",
            "core-pool-size", "core-threads",
            "min-threads", "core-threads",
            "max-pool-size", "max-threads",
            "max-size", "max-threads",
            "idle-timeout", "keep-alive",
            "queue-size", "queue-capacity",
            "rejection-policy", "on-reject",
            "rejected-execution-handler", "on-reject");

    private static final int LONGEST_COMPARED = 64;

    private NamedSettings() {}

    private static Row fixed(String name, Function<SettingValue, Object> read) {
        return new Row(name, (pool, value) -> pool.fix(name, read.apply(value)));
    }

    static ImmutableList<String> names() {
        return TABLE.stream().map(Row::name).collect(ImmutableList.toImmutableList());
    }

    static void apply(Map<?, ?> byName, PoolSettings<?> target) {
        Map<Row, SettingValue> values = new HashMap<>();
        byName.forEach((typed, text) -> {
            Row row = rowOf(String.valueOf(typed));
            String key = SettingValue.escape(CharMatcher.whitespace().trimFrom(String.valueOf(typed)));
            checkArgument(text != null, "%s is null. Give it a value, or leave it out.", key);
            SettingValue value = new SettingValue(key, text.toString());
            SettingValue other = values.put(row, value);
            if (other != null && !other.text().equals(value.text())) {
                throw new IllegalArgumentException(value.describe() + ", but " + other.describe()
                        + ", and they are one setting. Drop one of them.");
            }
        });
        for (Row row : TABLE) {
            SettingValue value = values.get(row);
            if (value != null) {
                set(row, value, target);
            }
        }
    }

    private static void set(Row row, SettingValue value, PoolSettings<?> target) {
        try {
            row.setter.accept(target, value);
        } catch (IllegalArgumentException | UnsupportedOperationException e) {
            String message = String.valueOf(e.getMessage());
            throw message.startsWith(value.key() + " is ")
                    ? e
                    : new IllegalArgumentException(value.key() + ": " + message, e);
        }
    }

    private static Row rowOf(String key) {
        String folded = SettingValue.fold(key.replace('.', '-'));
        Row row = BY_FOLDED_NAME.get(folded);
        if (row == null) {
            String typed = Ascii.truncate(folded, LONGEST_COMPARED, "");
            String nearest = Stream.concat(names().stream(), ELSEWHERE.keySet().stream())
                    .min(Comparator.comparingDouble(name -> unlikeness(typed, SettingValue.fold(name))))
                    .orElseThrow();
            String shown = SettingValue.escape(key);
            throw new IllegalArgumentException((shown.isBlank() ? '"' + shown + '"' : shown)
                    + " is not a setting. Did you mean " + ELSEWHERE.getOrDefault(nearest, nearest)
                    + "? The settings are " + String.join(", ", names()) + ".");
        }
        return row;
    }

    /** The edit distance as a share of the longer name, so that a short name is not near to everything. */
    private static double unlikeness(String typed, String known) {
        int[] costs = IntStream.rangeClosed(0, known.length()).toArray();
        for (int i = 1; i <= typed.length(); i++) {
            int diagonal = costs[0];
            costs[0] = i;
            for (int j = 1; j <= known.length(); j++) {
                int replaced = diagonal + (typed.charAt(i - 1) == known.charAt(j - 1) ? 0 : 1);
                diagonal = costs[j];
                costs[j] = Math.min(replaced, Math.min(costs[j], costs[j - 1]) + 1);
            }
        }
        return (double) costs[known.length()] / Math.max(typed.length(), known.length());
    }

    /** The settings that can change, in a form that {@link #apply} reads back. */
    static ImmutableMap<String, String> describe(PoolConfig config) {
        return ImmutableMap.<String, String>builder()
                .put("core-threads", String.valueOf(config.coreThreads()))
                .put("max-threads", bound(config.maxThreads()))
                .put("keep-alive", config.keepAlive().toString())
                .put("core-threads-time-out", String.valueOf(config.coreThreadsTimeOut()))
                .put("queue-capacity", bound(config.queueCapacity()))
                .put(
                        "growth",
                        CaseFormat.UPPER_UNDERSCORE.to(
                                CaseFormat.LOWER_HYPHEN, config.growth().name()))
                .put("on-reject", config.rejectHandler().toString())
                .put("queue-deadline", orNone(config.deadlines().queue()))
                .put("run-deadline", orNone(config.deadlines().run()))
                .put("watch-tasks-longer-than", orNone(config.watchTasksLongerThan()))
                .put("watch-saturation-longer-than", orNone(config.watchSaturationLongerThan()))
                .buildOrThrow();
    }

    private static String bound(int value) {
        return value == Integer.MAX_VALUE ? "unbounded" : String.valueOf(value);
    }

    private static String orNone(Optional<Duration> limit) {
        return limit.map(Duration::toString).orElse("none");
    }
}

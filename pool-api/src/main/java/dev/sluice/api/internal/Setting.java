package dev.sluice.api.internal;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CaseFormat;
import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Growth;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectHandler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The table of a pool's settings. A row has a setting's name, whether it can change on a live pool, how its value is
 * written as text, its default and its check.
 *
 * <p>The builders store values by row. Settings by name, JMX, Spring's properties, dumps, and the {@code equals}, {@code
 * toString} and {@code toSettings} of a {@code PoolConfig} all follow from the table. So a new setting needs a row, and
 * the methods through which users set and read it. Spring's metadata for IDEs is written by hand, and tested against this.
 *
 * @param <T> the type of the value
 */
public final class Setting<T> {

    /** When a setting can be given. */
    enum Scope {
        /** At any time. */
        LIVE,
        /** At any time. It sets other settings, and has no value of its own. */
        SHORTHAND,
        /** Only when the pool is built. */
        FIXED
    }

    /** How values of one type are read from text and written as text. */
    private record Format<T>(Function<SettingValue, T> parser, Function<T, String> printer) {}

    private static final Format<Integer> THREAD_COUNT = new Format<>(SettingValue::asThreads, Setting::printBound);
    private static final Format<Integer> BOUND = new Format<>(SettingValue::asBound, Setting::printBound);
    private static final Format<Boolean> SWITCH = new Format<>(SettingValue::asBoolean, String::valueOf);
    private static final Format<Duration> DURATION = new Format<>(SettingValue::asDuration, String::valueOf);
    private static final Format<Optional<Duration>> DURATION_OR_NONE = new Format<>(
            SettingValue::asDurationOrNone,
            limit -> limit.isPresent() ? limit.get().toString() : "none");
    private static final Format<RejectHandler> HANDLER = new Format<>(SettingValue::asHandler, String::valueOf);
    private static final Format<Growth> GROWTH_ORDER = new Format<>(
            SettingValue::asGrowth, order -> CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_HYPHEN, order.name()));

    private static final Format<AdaptiveMode> MODE = new Format<>(
            SettingValue::asAdaptiveMode,
            mode -> mode == AdaptiveMode.OBSERVE ? "observe" : String.valueOf(mode == AdaptiveMode.ON));

    private static final int FIRST_JAVA_WITH_VIRTUAL_THREADS = 21;

    /** Each row adds itself. Settings by name are applied in this order, so a shorthand precedes what it sets. */
    private static final List<Setting<?>> ROWS = new ArrayList<>();

    public static final Setting<Integer> THREADS = new Setting<>(
            "threads",
            Scope.SHORTHAND,
            THREAD_COUNT,
            null,
            n -> checkArgument(n >= 1, "threads is %s, but must be at least 1. Sizing has the usual values.", n));

    public static final Setting<Integer> CORE_THREADS = new Setting<>(
            "core-threads",
            Scope.LIVE,
            THREAD_COUNT,
            null,
            n -> checkArgument(
                    n >= 0,
                    "coreThreads is %s, but must not be negative. Use 0 for a pool that keeps no idle thread.",
                    n));

    public static final Setting<Integer> MAX_THREADS = new Setting<>(
            "max-threads",
            Scope.LIVE,
            THREAD_COUNT,
            null,
            n -> checkArgument(
                    n >= 1, "maxThreads is %s, but must be at least 1. Use Integer.MAX_VALUE for no limit.", n));

    public static final Setting<Duration> KEEP_ALIVE =
            new Setting<>("keep-alive", Scope.LIVE, DURATION, Duration.ofSeconds(60), time -> {
                requireNonNull(time, "keepAlive is null. Give a duration, such as Duration.ofSeconds(60).");
                checkArgument(
                        !time.isNegative(),
                        "keepAlive is %s, but must not be negative. To keep threads for ever, raise coreThreads.",
                        time);
            });

    public static final Setting<Boolean> CORE_THREADS_TIME_OUT = onOff("core-threads-time-out", Scope.LIVE, false);

    public static final Setting<Integer> QUEUE_CAPACITY = new Setting<>(
            "queue-capacity",
            Scope.LIVE,
            BOUND,
            65_536,
            n -> checkArgument(
                    n >= 0,
                    "queueCapacity is %s, but must not be negative. Use 0 for direct hand-off, or unboundedQueue().",
                    n));

    public static final Setting<Integer> TOTAL_LANE_CAPACITY = new Setting<>(
            "total-lane-capacity",
            Scope.LIVE,
            BOUND,
            PoolConfig.UNBOUNDED,
            n -> checkArgument(
                    n >= 0, "totalLaneCapacity is %s, but must not be negative. Leave it out for no bound.", n));

    public static final Setting<Growth> GROWTH = new Setting<>(
            "growth",
            Scope.LIVE,
            GROWTH_ORDER,
            Growth.QUEUE_FIRST,
            order -> requireNonNull(order, "growth is null. Use QUEUE_FIRST or THREADS_FIRST."));

    public static final Setting<AdaptiveMode> ADAPTIVE = new Setting<>(
            "adaptive",
            Scope.LIVE,
            MODE,
            AdaptiveMode.OFF,
            mode -> requireNonNull(mode, "adaptive is null. Use ON, OBSERVE or OFF."));

    public static final Setting<Optional<Duration>> MAX_WAIT = threshold("max-wait");

    public static final Setting<RejectHandler> ON_REJECT = new Setting<>(
            "on-reject",
            Scope.LIVE,
            HANDLER,
            RejectHandler.abort(),
            handler -> requireNonNull(handler, "onReject is null. Give a handler, such as RejectHandler.abort()."));

    public static final Setting<Optional<Duration>> QUEUE_DEADLINE =
            optionalDuration("queue-deadline", Scope.LIVE, Deadlines::inQueue);

    public static final Setting<Optional<Duration>> RUN_DEADLINE =
            optionalDuration("run-deadline", Scope.LIVE, Deadlines::running);

    public static final Setting<Optional<Duration>> WATCH_TASKS_LONGER_THAN = threshold("watch-tasks-longer-than");

    public static final Setting<Optional<Duration>> WATCH_SATURATION_LONGER_THAN =
            threshold("watch-saturation-longer-than");

    public static final Setting<Boolean> SPINNING = onOff("spinning", Scope.FIXED, true);

    public static final Setting<Boolean> PRIORITIES = onOff("priorities", Scope.FIXED, false);

    public static final Setting<Boolean> VIRTUAL_THREADS =
            new Setting<>("virtual-threads", Scope.FIXED, SWITCH, false, on -> {
                int release = Runtime.version().feature();
                if (on && release < FIRST_JAVA_WITH_VIRTUAL_THREADS) {
                    throw new UnsupportedOperationException("virtualThreads() needs Java "
                            + FIRST_JAVA_WITH_VIRTUAL_THREADS + " or later, but this is Java " + release
                            + ". Run on a newer JVM, or leave it out to use platform threads.");
                }
            });

    public static final Setting<Integer> MAX_TIMERS = new Setting<>(
            "max-timers",
            Scope.FIXED,
            BOUND,
            1_000_000,
            n -> checkArgument(
                    n >= 1, "maxTimers is %s, but must be at least 1. Use Integer.MAX_VALUE for no bound.", n));

    public static final Setting<Boolean> CANCEL_TIMERS_ON_SHUTDOWN =
            onOff("cancel-timers-on-shutdown", Scope.FIXED, false);

    public static final Setting<Boolean> JMX = onOff("jmx", Scope.FIXED, false);

    public static final Setting<Optional<Duration>> STOP_ON_EXIT = optionalDuration(
            "stop-on-exit",
            Scope.FIXED,
            grace -> checkArgument(
                    !grace.isNegative(), "stopOnExit is %s, but must not be negative. Use zero not to wait.", grace));

    private final String name;
    private final Scope scope;
    private final Format<T> format;
    private final @Nullable T defaultValue;
    private final Consumer<T> check;

    /**
     * @param defaultValue null if it depends on other settings, and so is left to {@link PoolConfigBuilder#build}
     * @param check throws for a bad value, with a message that starts with the setter's name
     */
    private Setting(String name, Scope scope, Format<T> format, @Nullable T defaultValue, Consumer<T> check) {
        this.name = name;
        this.scope = scope;
        this.format = format;
        this.defaultValue = defaultValue;
        this.check = check;
        ROWS.add(this);
    }

    private static Setting<Boolean> onOff(String name, Scope scope, boolean defaultValue) {
        return new Setting<>(name, scope, SWITCH, defaultValue, on -> {});
    }

    private static Setting<Optional<Duration>> optionalDuration(String name, Scope scope, Consumer<Duration> check) {
        return new Setting<>(name, scope, DURATION_OR_NONE, Optional.empty(), value -> value.ifPresent(check));
    }

    private static Setting<Optional<Duration>> threshold(String name) {
        return optionalDuration(
                name,
                Scope.LIVE,
                time -> checkArgument(
                        time.compareTo(Duration.ZERO) > 0,
                        "%s is %s, but must be positive. To turn that off, give null, or none by name.",
                        toCamelCase(name),
                        time));
    }

    /** Every setting, in the order in which settings by name are applied and listed. */
    public static List<Setting<?>> all() {
        return Collections.unmodifiableList(ROWS);
    }

    /** Such as {@code max-threads}. */
    public String name() {
        return name;
    }

    /** Such as {@code maxThreads}. */
    public String camelCaseName() {
        return toCamelCase(name);
    }

    /** Whether the default is a constant, which does not depend on the machine or on other settings. */
    public boolean hasDefault() {
        return defaultValue != null;
    }

    /** The value of a setting that was not given. It must {@linkplain #hasDefault have one}. */
    public T defaultValue() {
        return requireNonNull(defaultValue, name);
    }

    Scope scope() {
        return scope;
    }

    /** Returns {@code value}, or throws if this setting cannot have it. */
    T check(T value) {
        check.accept(value);
        return value;
    }

    T parse(SettingValue text) {
        return format.parser.apply(text);
    }

    /** The text that {@link #parse} reads back as {@code value}. */
    String print(T value) {
        return format.printer.apply(value);
    }

    @Override
    public String toString() {
        return name;
    }

    private static String printBound(int value) {
        return value == Integer.MAX_VALUE ? "unbounded" : String.valueOf(value);
    }

    private static String toCamelCase(String name) {
        return CaseFormat.LOWER_HYPHEN.to(CaseFormat.LOWER_CAMEL, name);
    }
}

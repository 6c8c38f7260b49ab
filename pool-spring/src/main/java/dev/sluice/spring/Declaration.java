package dev.sluice.spring;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import dev.sluice.Sluice;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Lane;
import dev.sluice.api.Limiter;
import dev.sluice.api.Monitored;
import dev.sluice.api.Pool;
import dev.sluice.api.ScheduledPool;
import dev.sluice.api.internal.KeyedSettingsImpl;
import dev.sluice.api.internal.PoolConfigBuilder;
import dev.sluice.api.internal.Setting;
import dev.sluice.api.internal.SettingsParser;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.management.JMX;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.origin.Origin;
import org.springframework.core.convert.ConversionException;

/**
 * The properties of one pool, lane, keyed executor or limiter. It builds that, and reports what is wrong with its settings
 * as an error in a property.
 */
final class Declaration {

    static final String SCHEDULED = "scheduled";
    static final String STOP_ON_EXIT = Setting.STOP_ON_EXIT.name();
    static final String JMX = Setting.JMX.name();

    /** The key of a property that ends with the declared name. */
    private static final String NO_KEY = "";

    enum Kind {
        POOL("pool"),
        LANE("lane"),
        KEYED("keyed executor"),
        LIMITER("limiter");

        final String noun;

        Kind(String noun) {
            this.noun = noun;
        }
    }

    /** The text is resolved lazily, since a value that is overridden may have placeholders that do not resolve. */
    private record Value(
            String key, Supplier<String> text, @Nullable Origin origin) {}

    private final Kind kind;
    private final String group;
    private final String name;
    private final @Nullable String poolName;

    /** By normalized key. */
    private final Map<String, Value> values = new LinkedHashMap<>();

    /**
     * @param group the parent property, such as {@code sluice.pools.shop.lanes}
     * @param poolName of the pool that it is under, if it is a lane or a keyed executor
     */
    Declaration(Kind kind, String group, String name, @Nullable String poolName) {
        this.kind = kind;
        this.group = group;
        this.name = name;
        this.poolName = poolName;
    }

    Kind kind() {
        return kind;
    }

    /** Also the name of its bean. */
    String name() {
        return name;
    }

    String poolName() {
        return requireNonNull(poolName);
    }

    /** The same thing, with every key deleted. */
    Declaration withDefaults() {
        return new Declaration(kind, group, name, poolName);
    }

    /** Replaces any earlier value of this setting, however that was spelt. */
    void set(String key, Supplier<String> text, @Nullable Origin origin) {
        values.put(
                SettingsParser.normalizeName(key), new Value(canonicalKey(key), Suppliers.memoize(text::get), origin));
    }

    boolean has(String key) {
        return valueOf(key) != null;
    }

    private @Nullable Value valueOf(String key) {
        return values.get(SettingsParser.normalizeName(key));
    }

    boolean isOn(String key) {
        Value value = valueOf(key);
        try {
            return value != null
                    && Boolean.TRUE.equals(
                            ApplicationConversionService.getSharedInstance().convert(value.text.get(), Boolean.class));
        } catch (ConversionException e) {
            throw invalid(key, "It must be true or false.");
        }
    }

    Class<? extends Monitored> type() {
        return switch (kind) {
            case POOL -> isOn(SCHEDULED) ? ScheduledPool.class : Pool.class;
            case LANE -> Lane.class;
            case KEYED -> KeyedExecutor.class;
            case LIMITER -> Limiter.class;
        };
    }

    /**
     * @param pools finds the pool that this is under
     * @param customizer edits a pool's builder, after its settings have been applied
     */
    Monitored build(Function<String, Pool> pools, Consumer<Sluice.Builder> customizer) {
        Map<String, String> byName = settings();
        return checked(() -> switch (kind) {
            case POOL -> {
                Sluice.Builder builder = Sluice.builder(name).settings(byName);
                customizer.accept(builder);
                yield isOn(SCHEDULED) ? builder.buildScheduled() : builder.build();
            }
            case LANE -> pools.apply(poolName()).lane(name, lane -> lane.settings(byName));
            case KEYED -> pools.apply(poolName()).keyed(name, keys -> keys.settings(byName));
            case LIMITER -> Sluice.limiter(name, limiter -> limiter.settings(byName));
        });
    }

    /** The settings that only a restart can change, with their defaults filled in. */
    Map<String, String> fixedSettings() {
        Map<String, String> byName = settings();
        return checked(() -> switch (kind) {
            case POOL ->
                ImmutableMap.<String, String>builder()
                        .put(SCHEDULED, String.valueOf(isOn(SCHEDULED)))
                        .putAll(new PoolConfigBuilder().settings(byName).fixedSettings())
                        .buildOrThrow();
            case LANE -> Map.of();
            case KEYED -> new KeyedSettingsImpl().settings(byName).fixedSettings();
            case LIMITER -> Map.of(JMX, String.valueOf(isOn(JMX)));
        });
    }

    /** Those that the core takes, without the keys that are only Spring's. */
    private Map<String, String> settings() {
        Map<String, String> byName = new LinkedHashMap<>();
        values.values().forEach(value -> byName.put(value.key, value.text.get()));
        if (!requireNonNullElse(byName.remove(NO_KEY), "").isEmpty()) {
            throw invalid(
                    "A " + kind.noun + " has settings, not a value. Write " + property("threads") + ", for example.");
        }
        if (kind == Kind.LIMITER) {
            byName.remove(JMX);
        }
        if (kind == Kind.POOL) {
            if (has(STOP_ON_EXIT)) {
                throw invalid(
                        STOP_ON_EXIT,
                        "That would stop the pool while the web server still takes requests. Leave it out: the pool stops"
                                + " with the application, within spring.lifecycle.timeout-per-shutdown-phase.");
            }
            byName.remove(SCHEDULED);
            // The next run of a cron task is a delayed task, and would hold up every stop for the whole grace period.
            byName.putIfAbsent(Setting.CANCEL_TIMERS_ON_SHUTDOWN.name(), String.valueOf(isOn(SCHEDULED)));
        }
        return byName;
    }

    /** Each of the core's messages starts with the name of the setting at fault. */
    <T> T checked(Supplier<T> step) {
        try {
            return step.get();
        } catch (IllegalArgumentException e) {
            String message = String.valueOf(e.getMessage());
            String key = keyAtFault(message);
            if (kind == Kind.POOL
                    && key.contains(".")
                    && SettingsParser.find(key).isEmpty()) {
                message = key + " is not a setting. A lane goes under " + property("lanes")
                        + ", and a keyed executor under " + property("keyed") + ".";
            } else if (kind == Kind.POOL && has("threads") && message.contains("must not exceed")) {
                message += " " + property("threads") + " has set the other one.";
            }
            throw invalid(key, message.replace("Use buildScheduled().", "Set " + property(SCHEDULED) + " to true."));
        }
    }

    /** The first key in the message that was typed; or else the setting that the message starts with. */
    private String keyAtFault(String message) {
        List<String> words =
                Splitter.on(CharMatcher.anyOf(" ,:(")).omitEmptyStrings().splitToList(message);
        return words.stream()
                .filter(this::has)
                .findFirst()
                .orElseGet(() -> SettingsParser.find(words.get(0)).isPresent() ? words.get(0) : NO_KEY);
    }

    InvalidConfigurationPropertyValueException invalid(String reason) {
        return invalid(NO_KEY, reason);
    }

    InvalidConfigurationPropertyValueException invalid(String key, String reason) {
        Value value = valueOf(key);
        Value located = value == null && key.isEmpty() ? Iterables.getFirst(values.values(), null) : value;
        return new InvalidConfigurationPropertyValueException(
                property(value == null ? canonicalKey(key) : value.key),
                value == null ? "" : value.text.get(),
                located == null || located.origin == null ? reason : reason + " It is set in " + located.origin + ".");
    }

    /** Such as {@code sluice.pools.shop}. */
    String property() {
        return group + (name.contains(".") ? "[" + name + "]" : "." + name);
    }

    private String property(String key) {
        return key.isEmpty() ? property() : property() + "." + key;
    }

    /** A key that no pool has stays as it was typed. */
    private static String canonicalKey(String key) {
        return SettingsParser.isSameName(key, SCHEDULED)
                ? SCHEDULED
                : SettingsParser.find(key).map(Setting::name).orElse(key);
    }
}

package dev.sluice.spring;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import dev.sluice.api.internal.Setting;
import dev.sluice.api.internal.SettingsParser;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.origin.Origin;
import org.springframework.core.convert.ConversionException;

/** The properties of one pool. It builds the pool, and reports the builder's errors as errors in a property. */
final class PoolDefinition {

    static final String SCHEDULED = "scheduled";
    static final String STOP_ON_EXIT = Setting.STOP_ON_EXIT.name();

    /** The key of {@code sluice.pools.<name>} itself. */
    private static final String POOL_KEY = "";

    /** The text is resolved lazily, since a value that is overridden may have placeholders that do not resolve. */
    private record Value(Supplier<String> text, @Nullable Origin origin) {}

    private final String name;
    private final Map<String, Value> values = new LinkedHashMap<>();

    PoolDefinition(String name) {
        this.name = name;
    }

    String name() {
        return name;
    }

    /** Replaces any earlier value of this setting, however that was spelt. */
    void set(String key, Supplier<String> text, @Nullable Origin origin) {
        values.put(canonicalKey(key), new Value(text, origin));
    }

    boolean isScheduled() {
        Value value = values.get(SCHEDULED);
        try {
            return value != null
                    && Boolean.TRUE.equals(
                            ApplicationConversionService.getSharedInstance().convert(value.text.get(), Boolean.class));
        } catch (ConversionException e) {
            throw invalid(SCHEDULED, "It must be true or false.");
        }
    }

    Pool build(Consumer<Sluice.Builder> customizer) {
        Map<String, String> settings = new LinkedHashMap<>(Maps.transformValues(values, value -> value.text.get()));
        settings.remove(SCHEDULED);
        if (!requireNonNullElse(settings.remove(POOL_KEY), "").isEmpty()) {
            throw invalid(
                    POOL_KEY, "A pool has settings, not a value. Write " + property("threads") + ", for example.");
        }
        if (settings.containsKey(STOP_ON_EXIT)) {
            throw invalid(
                    STOP_ON_EXIT,
                    "That would stop the pool while the web server still takes requests. Leave it out: the pool stops"
                            + " with the application, within spring.lifecycle.timeout-per-shutdown-phase.");
        }
        try {
            Sluice.Builder builder = Sluice.builder(name);
            customizer.accept(builder);
            // The next run of a cron task is a delayed task, and would hold up every stop for the whole grace period.
            return isScheduled()
                    ? builder.cancelTimersOnShutdown().settings(settings).buildScheduled()
                    : builder.settings(settings).build();
        } catch (IllegalArgumentException e) {
            throw toPropertyError(String.valueOf(e.getMessage()));
        }
    }

    /** Each of the builder's messages starts with the name of the setting at fault. */
    private InvalidConfigurationPropertyValueException toPropertyError(String message) {
        String key = canonicalKey(message.split("[ :(]", 2)[0]);
        return invalid(
                values.containsKey(key) || SettingsParser.find(key).isPresent() ? key : POOL_KEY,
                message.replace("Use buildScheduled().", "Set " + property(SCHEDULED) + " to true."));
    }

    InvalidConfigurationPropertyValueException invalidPool(String reason) {
        return invalid(POOL_KEY, reason);
    }

    private InvalidConfigurationPropertyValueException invalid(String key, String reason) {
        Value value = values.get(key);
        return new InvalidConfigurationPropertyValueException(
                property(key),
                value == null ? "" : value.text.get(),
                value == null || value.origin == null ? reason : reason + " It is set in " + value.origin + ".");
    }

    private String property(String key) {
        return PoolDefinitions.POOLS
                + (name.contains(".") ? "[" + name + "]" : "." + name)
                + (key.isEmpty() ? "" : "." + key);
    }

    /** An unknown key stays as it is, for the builder to reject. */
    private static String canonicalKey(String key) {
        return SettingsParser.isSameName(key, SCHEDULED)
                ? SCHEDULED
                : SettingsParser.find(key).map(Setting::name).orElse(key);
    }
}

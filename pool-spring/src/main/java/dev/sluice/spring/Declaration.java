package dev.sluice.spring;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.Maps;
import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolSettings;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.origin.Origin;
import org.springframework.core.convert.ConversionException;

/** The properties of one pool. It builds the pool, and turns the builder's complaints into ones about a property. */
final class Declaration {

    static final String SCHEDULED = "scheduled";
    static final String STOP_ON_EXIT = "stop-on-exit";

    /** The key of {@code sluice.pools.<name>} itself. */
    private static final String ITSELF = "";

    private static final CharMatcher SEPARATOR = CharMatcher.anyOf("-_.");

    /** The text is read late, since the placeholders of a value that is overridden need not resolve. */
    private record Value(Supplier<String> text, @Nullable Origin origin) {}

    private final String name;
    private final Map<String, Value> values = new LinkedHashMap<>();

    Declaration(String name) {
        this.name = name;
    }

    String name() {
        return name;
    }

    /** Replaces any earlier value of this setting, however that was spelt. */
    void set(String key, Supplier<String> text, @Nullable Origin origin) {
        values.put(usualSpelling(key), new Value(text, origin));
    }

    boolean isScheduled() {
        Value value = values.get(SCHEDULED);
        try {
            return value != null
                    && Boolean.TRUE.equals(
                            ApplicationConversionService.getSharedInstance().convert(value.text.get(), Boolean.class));
        } catch (ConversionException e) {
            throw refused(SCHEDULED, "It must be true or false.");
        }
    }

    Pool build(Consumer<Sluice.Builder> additions) {
        Map<String, String> settings = new LinkedHashMap<>(Maps.transformValues(values, value -> value.text.get()));
        settings.remove(SCHEDULED);
        if (!requireNonNullElse(settings.remove(ITSELF), "").isEmpty()) {
            throw refused(ITSELF, "A pool has settings, not a value. Write " + property("threads") + ", for example.");
        }
        if (settings.containsKey(STOP_ON_EXIT)) {
            throw refused(
                    STOP_ON_EXIT,
                    "That would stop the pool while the web server still takes requests. Leave it out: the pool stops"
                            + " with the application, within spring.lifecycle.timeout-per-shutdown-phase.");
        }
        try {
            Sluice.Builder builder = Sluice.builder(name);
            additions.accept(builder);
            // The next run of a cron task is a delayed task, and would hold up every stop for the whole grace period.
            return isScheduled()
                    ? builder.cancelTimersOnShutdown().settings(settings).buildScheduled()
                    : builder.settings(settings).build();
        } catch (IllegalArgumentException e) {
            throw translated(String.valueOf(e.getMessage()));
        }
    }

    /** Each of the builder's messages starts with the name of the setting at fault. */
    private InvalidConfigurationPropertyValueException translated(String message) {
        String key = usualSpelling(message.split("[ :(]", 2)[0]);
        return refused(
                values.containsKey(key) || PoolSettings.settingNames().contains(key) ? key : ITSELF,
                message.replace("Use buildScheduled().", "Set " + property(SCHEDULED) + " to true."));
    }

    InvalidConfigurationPropertyValueException refusedAsAWhole(String reason) {
        return refused(ITSELF, reason);
    }

    private InvalidConfigurationPropertyValueException refused(String key, String reason) {
        Value value = values.get(key);
        return new InvalidConfigurationPropertyValueException(
                property(key),
                value == null ? "" : value.text.get(),
                value == null || value.origin == null ? reason : reason + " It is set in " + value.origin + ".");
    }

    private String property(String key) {
        return Declarations.POOLS
                + (name.contains(".") ? "[" + name + "]" : "." + name)
                + (key.isEmpty() ? "" : "." + key);
    }

    /** An unknown key stays as it is, for the builder to refuse. */
    private static String usualSpelling(String key) {
        return Stream.concat(PoolSettings.settingNames().stream(), Stream.of(SCHEDULED))
                .filter(known -> Ascii.equalsIgnoreCase(SEPARATOR.removeFrom(known), SEPARATOR.removeFrom(key)))
                .findFirst()
                .orElse(key);
    }
}

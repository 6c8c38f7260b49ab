package dev.sluice.spring;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.internal.PoolConfigBuilder;
import dev.sluice.api.internal.SettingsParser;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.springframework.aot.AotDetector;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.Environment;

/** Reads the properties under {@code sluice.web}. Its settings are a pool's, so that they parse alike. */
final class WebProperties {

    static final String PREFIX = "sluice.web.";
    static final String ADAPTIVE = PREFIX + "adaptive";
    static final String EXCLUDED_PATHS = PREFIX + "excluded-paths";
    static final ImmutableList<String> SETTINGS = ImmutableList.of("adaptive", "max-wait", "max-threads");

    /** Leaves half of a second's patience for the work itself. */
    private static final Duration DEFAULT_MAX_WAIT = Duration.ofMillis(500);

    /** As for a pool on virtual threads. On platform threads, the server's own bound is the lower. */
    private static final int DEFAULT_MAX_THREADS = 10_000;

    private WebProperties() {}

    static boolean has(ConfigurationPropertyName name) {
        ConfigurationPropertyName paths = ConfigurationPropertyName.of(EXCLUDED_PATHS);
        return paths.equals(name)
                || (paths.isParentOf(name) && name.isLastElementIndexed())
                || SETTINGS.stream()
                        .map(key -> ConfigurationPropertyName.of(PREFIX + key))
                        .anyMatch(name::equals);
    }

    /** Ahead of time it is decided for good whether there is a limiter, and the property must not then be ignored. */
    static void checkBuiltWith(ApplicationContext context, boolean hasLimiter) {
        String adaptive = context.getEnvironment().getProperty(ADAPTIVE, "");
        if (!hasLimiter
                && !adaptive.isBlank()
                && AotDetector.useGeneratedArtifacts()
                && context.containsLocalBean("servletContext")) {
            throw new InvalidConfigurationPropertyValueException(
                    ADAPTIVE,
                    adaptive,
                    "It was not set when the application was processed ahead of time, so there is no limiter. Set it then too, if only to false.");
        }
    }

    static PoolConfig settings(Environment environment) {
        PoolConfig.Builder settings = new PoolConfigBuilder()
                .coreThreads(0)
                .maxThreads(DEFAULT_MAX_THREADS)
                .maxWait(DEFAULT_MAX_WAIT);
        for (String key : SETTINGS) {
            Binder.get(environment).bind(PREFIX + key, String.class).ifBound(text -> {
                try {
                    settings.settings(Map.of(key, text));
                } catch (IllegalArgumentException e) {
                    throw new InvalidConfigurationPropertyValueException(PREFIX + key, text, e.getMessage());
                }
            });
        }
        return settings.build();
    }

    /** @throws IllegalArgumentException if a change is bad, or is to a setting that only pools have */
    static PoolConfig change(PoolConfig settings, Map<String, String> changes) {
        for (String key : changes.keySet()) {
            checkArgument(
                    SETTINGS.stream().anyMatch(known -> SettingsParser.isSameName(known, key)),
                    "%s is not a setting of this limiter. Its settings are %s.",
                    key,
                    SETTINGS);
        }
        return settings.toBuilder().settings(changes).build();
    }

    static List<String> excludedPaths(Environment environment) {
        List<String> patterns = Binder.get(environment)
                .bind(EXCLUDED_PATHS, Bindable.listOf(String.class))
                .orElseGet(List::of);
        for (String pattern : patterns) {
            if (!pattern.startsWith("/")) {
                throw new InvalidConfigurationPropertyValueException(
                        EXCLUDED_PATHS, pattern, "Each pattern must start with a slash, as in /downloads/**.");
            }
        }
        return patterns;
    }
}

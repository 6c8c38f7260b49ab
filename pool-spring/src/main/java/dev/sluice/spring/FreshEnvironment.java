package dev.sluice.spring;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.env.PropertySource;

/** Makes a copy of an application's environment in which Boot's configuration files have been read again. */
final class FreshEnvironment {

    private FreshEnvironment() {}

    /** The original is not changed, since other beans have been configured from it. */
    static ConfigurableEnvironment of(ConfigurableEnvironment original, @Nullable ClassLoader loader) {
        ConfigurableEnvironment fresh = new AbstractEnvironment() {};
        fresh.setActiveProfiles(original.getActiveProfiles());
        fresh.setDefaultProfiles(original.getDefaultProfiles());
        MutablePropertySources sources = fresh.getPropertySources();
        List<PropertySource<?>> belowFiles = new ArrayList<>();
        boolean seenFile = false;
        for (PropertySource<?> source : original.getPropertySources()) {
            if (isFile(source)) {
                seenFile = true;
                belowFiles.clear(); // A source between two files was imported by one, and Boot places it again.
            } else if (!ConfigurationPropertySources.isAttachedConfigurationPropertySource(source)) {
                sources.addLast(source);
                if (seenFile) {
                    belowFiles.add(source);
                }
            }
        }
        // Boot looks for the files with this thread's loader, and a listener's thread may have another application's.
        ClassLoader callers = Thread.currentThread().getContextClassLoader();
        try {
            Thread.currentThread().setContextClassLoader(loader);
            ConfigDataEnvironmentPostProcessor.applyTo(fresh); // This adds the files last.
        } catch (RuntimeException e) {
            // A parser's message quotes the file, which may hold secrets, so it is only logged.
            List<String> files = original.getPropertySources().stream()
                    .filter(FreshEnvironment::isFile)
                    .map(PropertySource::getName)
                    .toList();
            PoolLog.error("A configuration file could not be read again. At start-up there were " + files, e);
            throw new IllegalStateException("The configuration files could not be read. The log says why.", e);
        } finally {
            Thread.currentThread().setContextClassLoader(callers);
        }
        for (PropertySource<?> source : belowFiles) {
            sources.addLast(requireNonNullElse(sources.get(source.getName()), source));
        }
        ConfigurationPropertySources.attach(fresh);
        return fresh;
    }

    /** Boot marks them only by name. */
    private static boolean isFile(PropertySource<?> source) {
        return source.getName().startsWith("Config resource '")
                || source.getName().startsWith("Config tree '");
    }
}

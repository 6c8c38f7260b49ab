package dev.sluice.spring;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.bind.PropertySourcesPlaceholdersResolver;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName.Form;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.env.Environment;

/**
 * Finds the pools that an application's properties declare. Binding them to a map would not work: that keeps {@code
 * MAX_THREADS} from the environment beside {@code max-threads} from elsewhere, and forgets where each came from.
 */
final class PoolDefinitions {

    static final String POOLS = "sluice.pools";
    static final String TASK_EXECUTOR = "sluice.task-executor";
    static final String TIMERS = "sluice.metrics.timers";

    private static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of("sluice");
    private static final ConfigurationPropertyName POOLS_NAME = ConfigurationPropertyName.of(POOLS);

    /** The index of the pool's name among the elements of a property's name. */
    static final int POOL_ELEMENT = POOLS_NAME.getNumberOfElements();

    private final PoolNameResolver poolNames = new PoolNameResolver();
    private final Map<String, PoolDefinition> byName = new LinkedHashMap<>();
    private final PropertySourcesPlaceholdersResolver placeholders;

    private PoolDefinitions(Environment environment) {
        placeholders = new PropertySourcesPlaceholdersResolver(environment);
    }

    static List<PoolDefinition> in(Environment environment) {
        PoolDefinitions found = new PoolDefinitions(environment);
        // Lowest precedence first: a later source overwrites values, and the first spelling of a pool's name stays.
        List<ConfigurationPropertySource> sources = ImmutableList.copyOf(ConfigurationPropertySources.get(environment))
                .reverse();
        for (ConfigurationPropertySource source : sources) {
            namesIn(source).filter(POOLS_NAME::isAncestorOf).forEach(name -> found.poolNames.add(source, name));
        }
        for (ConfigurationPropertySource source : sources) {
            namesIn(source).forEach(name -> found.read(source, name));
        }
        return List.copyOf(found.byName.values());
    }

    private static Stream<ConfigurationPropertyName> namesIn(ConfigurationPropertySource source) {
        return source instanceof IterableConfigurationPropertySource names
                ? names.stream().filter(ROOT::isAncestorOf)
                : Stream.empty();
    }

    private void read(ConfigurationPropertySource source, ConfigurationPropertyName name) {
        ConfigurationProperty property = source.getConfigurationProperty(name);
        if (property == null) {
            return;
        }
        if (POOLS_NAME.isAncestorOf(name)) {
            String key = IntStream.range(POOL_ELEMENT + 1, name.getNumberOfElements())
                    .mapToObj(element -> name.getElement(element, Form.ORIGINAL))
                    .collect(joining("."));
            byName.computeIfAbsent(poolNames.of(source, name), PoolDefinition::new)
                    .set(
                            key,
                            () -> requireNonNull(placeholders.resolvePlaceholders(property.getValue()))
                                    .toString(),
                            property.getOrigin());
        } else if (isUnknownProperty(source, property)) {
            throw new InvalidConfigurationPropertyValueException(
                    name.toString(),
                    property.getValue(),
                    "Sluice has no such property. It has " + POOLS + ".<name>.<setting>, " + TASK_EXECUTOR + ", "
                            + TIMERS + ", " + WebProperties.EXCLUDED_PATHS + " and, under sluice.web, "
                            + String.join(", ", WebProperties.SETTINGS) + ".");
        }
    }

    /** As in Boot's own strict binding, variables such as {@code SLUICE_HOME} and system properties are ignored. */
    private static boolean isUnknownProperty(ConfigurationPropertySource source, ConfigurationProperty property) {
        return new UnboundElementsSourceFilter().apply(source)
                && !property.getValue().toString().isEmpty()
                && !WebProperties.has(property.getName())
                && Stream.of(TASK_EXECUTOR, TIMERS)
                        .map(ConfigurationPropertyName::of)
                        .noneMatch(property.getName()::equals);
    }
}

package dev.sluice.spring;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.sluice.spring.Declaration.Kind;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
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
 * Finds the pools, lanes and limiters that an application's properties declare. Binding them to a map would not work: that
 * keeps {@code MAX_THREADS} from the environment beside {@code max-threads} from elsewhere, and forgets where each came from.
 */
final class Declarations {

    static final String POOLS = "sluice.pools";
    static final String LIMITERS = "sluice.limiters";
    static final String TASK_EXECUTOR = "sluice.task-executor";
    static final String TASK_SCHEDULER = "sluice.task-scheduler";
    static final String TOMCAT_EXECUTOR = "sluice.tomcat-executor";
    static final String TIMERS = "sluice.metrics.timers";

    /** The properties that declare nothing. They are read only at start-up. */
    static final ImmutableList<String> SINGLE =
            ImmutableList.of(TASK_EXECUTOR, TASK_SCHEDULER, TOMCAT_EXECUTOR, TIMERS);

    private static final ImmutableMap<String, Kind> UNDER_POOL =
            ImmutableMap.of("lanes", Kind.LANE, "keyed", Kind.KEYED);

    private static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of("sluice");
    private static final ConfigurationPropertyName POOLS_NAME = ConfigurationPropertyName.of(POOLS);
    private static final ConfigurationPropertyName LIMITERS_NAME = ConfigurationPropertyName.of(LIMITERS);

    // Where names stand among the elements of a property, such as sluice.pools.shop.lanes.db.threads.
    private static final int TOP_NAME = 2;
    private static final int CHILD_GROUP = 3;
    private static final int CHILD_NAME = 4;

    private record Entry(ConfigurationPropertySource source, ConfigurationProperty property) {
        ConfigurationPropertyName name() {
            return property.getName();
        }
    }

    private final Map<String, NameResolver> namesByGroup = new HashMap<>();

    /** By their properties. A pool comes before its lanes. */
    private final Map<String, Declaration> declared = new LinkedHashMap<>();

    private final PropertySourcesPlaceholdersResolver placeholders;

    private Declarations(Environment environment) {
        placeholders = new PropertySourcesPlaceholdersResolver(environment);
    }

    static List<Declaration> in(Environment environment) {
        // Lowest precedence first: a later source overwrites values, and the first spelling of a name stays.
        List<Entry> entries = ImmutableList.copyOf(ConfigurationPropertySources.get(environment)).reverse().stream()
                .flatMap(Declarations::entriesOf)
                .toList();
        Declarations found = new Declarations(environment);
        found.declare(entries);
        return List.copyOf(found.declared.values());
    }

    private static Stream<Entry> entriesOf(ConfigurationPropertySource source) {
        return source instanceof IterableConfigurationPropertySource names
                ? names.stream()
                        .filter(ROOT::isAncestorOf)
                        .flatMap(name -> Stream.ofNullable(source.getConfigurationProperty(name)))
                        .map(property -> new Entry(source, property))
                : Stream.empty();
    }

    /** Every spelling in a group must be known before any name is resolved, and a lane's group depends on its pool's name. */
    private void declare(List<Entry> entries) {
        entries.stream().filter(entry -> !isDeclaring(entry)).forEach(Declarations::checkKnown);
        List<Entry> declaring =
                entries.stream().filter(Declarations::isDeclaring).toList();
        declaring.forEach(entry -> namesIn(topGroup(entry), TOP_NAME).add(entry.source, entry.name()));
        declaring.stream()
                .filter(Declarations::isOfChild)
                .forEach(entry -> namesIn(childGroup(entry), CHILD_NAME).add(entry.source, entry.name()));
        for (Entry entry : declaring) {
            if (isOfChild(entry)) {
                set(child(entry), entry, CHILD_NAME);
            } else if (childKind(entry) == null || !isEmpty(entry)) { // YAML gives an empty "lanes:" a value.
                set(top(entry), entry, TOP_NAME);
            } else {
                top(entry);
            }
        }
    }

    private static boolean isDeclaring(Entry entry) {
        return POOLS_NAME.isAncestorOf(entry.name()) || LIMITERS_NAME.isAncestorOf(entry.name());
    }

    private static boolean isOfChild(Entry entry) {
        return childKind(entry) != null && entry.name().getNumberOfElements() > CHILD_NAME;
    }

    private static @Nullable Kind childKind(Entry entry) {
        return POOLS_NAME.isAncestorOf(entry.name()) && entry.name().getNumberOfElements() > CHILD_GROUP
                ? UNDER_POOL.get(entry.name().getElement(CHILD_GROUP, Form.UNIFORM))
                : null;
    }

    private static String topGroup(Entry entry) {
        return POOLS_NAME.isAncestorOf(entry.name()) ? POOLS : LIMITERS;
    }

    private String childGroup(Entry entry) {
        return top(entry).property() + "." + entry.name().getElement(CHILD_GROUP, Form.UNIFORM);
    }

    private NameResolver namesIn(String group, int element) {
        return namesByGroup.computeIfAbsent(group, absent -> new NameResolver(group, element));
    }

    private Declaration top(Entry entry) {
        String group = topGroup(entry);
        String name = namesIn(group, TOP_NAME).of(entry.source, entry.name());
        return intern(new Declaration(group.equals(POOLS) ? Kind.POOL : Kind.LIMITER, group, name, null));
    }

    private Declaration child(Entry entry) {
        String group = childGroup(entry);
        String name = namesIn(group, CHILD_NAME).of(entry.source, entry.name());
        return intern(new Declaration(
                requireNonNull(childKind(entry)), group, name, top(entry).name()));
    }

    private Declaration intern(Declaration made) {
        return declared.computeIfAbsent(made.property(), absent -> made);
    }

    private void set(Declaration declaration, Entry entry, int nameElement) {
        String key = IntStream.range(nameElement + 1, entry.name().getNumberOfElements())
                .mapToObj(element -> entry.name().getElement(element, Form.ORIGINAL))
                .collect(joining("."));
        declaration.set(
                key,
                () -> requireNonNull(placeholders.resolvePlaceholders(entry.property.getValue()))
                        .toString(),
                entry.property.getOrigin());
    }

    private static boolean isEmpty(Entry entry) {
        return entry.property.getValue().toString().isEmpty();
    }

    /** As in Boot's own strict binding, variables such as {@code SLUICE_HOME} and system properties are ignored. */
    private static void checkKnown(Entry entry) {
        if (new UnboundElementsSourceFilter().apply(entry.source)
                && !isEmpty(entry)
                && !WebProperties.has(entry.name())
                && SINGLE.stream().map(ConfigurationPropertyName::of).noneMatch(entry.name()::equals)) {
            throw new InvalidConfigurationPropertyValueException(
                    entry.name().toString(),
                    entry.property.getValue(),
                    "Sluice has no such property. It has " + POOLS + ".<name>.<setting>, " + POOLS
                            + ".<name>.lanes.<name>.<setting>, the same with keyed in place of lanes, " + LIMITERS
                            + ".<name>.<setting>, " + String.join(", ", SINGLE) + ", " + WebProperties.EXCLUDED_PATHS
                            + " and, under sluice.web, " + String.join(", ", WebProperties.SETTINGS) + ".");
        }
    }
}

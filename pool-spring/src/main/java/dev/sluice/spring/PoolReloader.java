package dev.sluice.spring;

import static java.util.Objects.requireNonNullElseGet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.MapDifference;
import com.google.common.collect.Maps;
import dev.sluice.Sluice;
import dev.sluice.api.Lane;
import dev.sluice.api.Monitored;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.internal.Setting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;

/**
 * Applies the {@code sluice} properties again, to a running application. It is a bean: call {@link #reload} when a
 * configuration service has changed the {@code Environment}, or a configuration file has been edited.
 *
 * <p>This class is not final only so that Spring can make proxies of it.
 */
public class PoolReloader {

    private static final String RESTART = "Undo the change, or restart the application.";

    private static final ImmutableList<String> PROFILES =
            ImmutableList.of("spring.profiles.active", "spring.profiles.include");

    private final ConfigurableEnvironment environment;
    private final ConfigurableListableBeanFactory beans;
    private final List<Declaration> atStart;
    private final @Nullable WebLimiter web;
    private final Map<String, String> fixedAtStart;

    /** The pools that were built with {@code total-lane-capacity}. Only these can change it. */
    private final Set<String> withLaneBound = new HashSet<>();

    PoolReloader(
            ConfigurableEnvironment environment,
            ConfigurableListableBeanFactory beans,
            List<Declaration> atStart,
            @Nullable WebLimiter web) {
        this.environment = environment;
        this.beans = beans;
        this.atStart = atStart;
        this.web = web;
        fixedAtStart = fixedProperties(environment);
        atStart.stream()
                .filter(declared -> hasLaneBound(beanOf(declared)))
                .forEach(pool -> withLaneBound.add(pool.name()));
    }

    /**
     * Reads the {@code Environment} and Boot's configuration files again, and gives each declared pool, lane, keyed executor
     * and limiter the settings that it would get at start-up. So a key that was deleted returns to its default.
     *
     * @return the settings that changed, with their new values, by the name of what has them
     * @throws InvalidConfigurationPropertyValueException if a property is bad, or only a restart can change it. Nothing has
     *     then changed.
     * @throws IllegalStateException if a file cannot be read. Nothing has changed then either.
     */
    public synchronized Map<String, Map<String, String>> reload() {
        Environment fresh = FreshEnvironment.of(environment, beans.getBeanClassLoader());
        checkFixedProperties(fresh);
        Map<Monitored, Map<String, String>> wanted = wantedSettings(fresh);
        PoolConfig wantedOfWeb = WebProperties.settings(fresh);

        Map<String, Map<String, String>> changes = new LinkedHashMap<>();
        wanted.forEach((bean, settings) -> apply(bean, () -> bean.reconfigure(settings), changes));
        if (web != null) {
            WebLimiter limiter = web;
            apply(limiter.limiter(), () -> limiter.replace(wantedOfWeb), changes);
        }
        return changes;
    }

    private static void apply(Monitored bean, Runnable change, Map<String, Map<String, String>> changes) {
        Map<String, String> before = bean.settings();
        change.run();
        Map<String, String> changed = ImmutableMap.copyOf(Maps.transformValues(
                Maps.difference(before, bean.settings()).entriesDiffering(),
                MapDifference.ValueDifference::rightValue));
        if (!changed.isEmpty()) {
            changes.put(bean.name(), changed);
            PoolLog.info(bean, "reloaded: " + PoolLog.join(changed));
        }
    }

    /** Builds a copy of each bean, so that the checks and the defaults are those of start-up. No copy gets a task. */
    private Map<Monitored, Map<String, String>> wantedSettings(Environment fresh) {
        Map<String, Declaration> found =
                new LinkedHashMap<>(Maps.uniqueIndex(Declarations.in(fresh), Declaration::property));
        Map<String, Pool> copies = new HashMap<>();
        Map<Monitored, Map<String, String>> wanted = new LinkedHashMap<>();
        try {
            for (Declaration old : atStart) {
                Declaration now = requireNonNullElseGet(found.remove(old.property()), old::withDefaults);
                checkFixedSettings(old, now);
                Monitored copy = now.build(
                        pool -> copies.computeIfAbsent(pool, ofParentContext -> Sluice.single(pool)),
                        builder -> builder.settings(Map.of(Declaration.JMX, false)));
                if (copy instanceof Pool pool) {
                    copies.put(now.name(), pool);
                    checkLaneBound(now, pool);
                }
                wanted.put(beanOf(old), settingsFor(beanOf(old), now, copy));
            }
        } finally {
            copies.values().forEach(Pool::shutdown);
        }
        for (Declaration added : found.values()) {
            if (!DeclaredBeans.isInherited(beans, added.name())) {
                throw added.invalid(
                        "It declares a new " + added.kind().noun + ", but beans are made only at start-up. " + RESTART);
            }
        }
        return wanted;
    }

    /** A reject handler that code has set cannot be written as a property, so only a property replaces it. */
    private static Map<String, String> settingsFor(Monitored bean, Declaration now, Monitored copy) {
        String key = Setting.ON_REJECT.name();
        RejectHandler handler = bean.config().rejectHandler();
        if (now.has(key) || handler.getClass().getPackage().equals(RejectHandler.class.getPackage())) {
            return copy.settings();
        }
        if (copy instanceof Lane lane) {
            now.checked(
                    () -> { // It may not suit the new settings.
                        lane.reconfigure(settings -> settings.onReject(handler));
                        return lane;
                    });
        }
        return Maps.filterKeys(copy.settings(), name -> !name.equals(key));
    }

    private Monitored beanOf(Declaration declared) {
        return beans.getBean(declared.name(), Monitored.class);
    }

    private static void checkFixedSettings(Declaration old, Declaration now) {
        Maps.difference(old.fixedSettings(), now.fixedSettings())
                .entriesDiffering()
                .forEach((key, values) -> {
                    throw now.invalid(key, fixedAt(values.leftValue()));
                });
    }

    private void checkLaneBound(Declaration now, Pool copy) {
        if (hasLaneBound(copy) && !withLaneBound.contains(now.name())) {
            throw now.invalid(Setting.TOTAL_LANE_CAPACITY.name(), fixedAt("unbounded"));
        }
    }

    private static boolean hasLaneBound(Monitored executor) {
        return executor.config().totalLaneCapacity() != PoolConfig.UNBOUNDED;
    }

    private void checkFixedProperties(Environment fresh) {
        Maps.difference(fixedAtStart, fixedProperties(fresh)).entriesDiffering().forEach((name, values) -> {
            throw new InvalidConfigurationPropertyValueException(
                    name, values.rightValue(), fixedAt(values.leftValue()));
        });
    }

    private Map<String, String> fixedProperties(Environment source) {
        List<String> names = new ArrayList<>(Declarations.SINGLE);
        if (web == null) { // There is then no filter to switch on.
            names.add(WebProperties.ADAPTIVE);
        }
        Map<String, String> values = new HashMap<>(Maps.toMap(
                names, name -> Binder.get(source).bind(name, String.class).orElseGet(() -> "")));
        for (String name : PROFILES) { // The files of the old profiles would be read along with those of the new.
            values.put(
                    name,
                    String.join(
                            ",",
                            Binder.get(source)
                                    .bind(name, Bindable.listOf(String.class))
                                    .orElseGet(List::of)));
        }
        if (web != null) {
            values.put(WebProperties.EXCLUDED_PATHS, String.join(",", WebProperties.excludedPaths(source)));
        }
        return values;
    }

    private static String fixedAt(String value) {
        return "It was " + (value.isEmpty() ? "not set" : value) + " at start-up, and cannot be changed by a reload. "
                + RESTART;
    }
}

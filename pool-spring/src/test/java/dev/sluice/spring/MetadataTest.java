package dev.sluice.spring;

import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.base.CaseFormat;
import com.google.common.collect.Lists;
import dev.sluice.Sluice;
import dev.sluice.api.Monitored;
import dev.sluice.api.Pool;
import dev.sluice.api.internal.PoolConfigBuilder;
import dev.sluice.api.internal.Setting;
import dev.sluice.api.internal.SettingsParser;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.RecordComponent;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.configurationmetadata.ConfigurationMetadataProperty;
import org.springframework.boot.configurationmetadata.ConfigurationMetadataRepositoryJsonBuilder;

/** Holds the hand-written metadata for IDEs to the table of settings. It is read with Boot's own reader for tools. */
class MetadataTest {

    private static final String ANY_POOL = "sluice.pools.*.";

    private final Map<String, ConfigurationMetadataProperty> all;
    private final Map<String, ConfigurationMetadataProperty> ofAPool = new HashMap<>();

    MetadataTest() throws IOException {
        try (InputStream json =
                Files.newInputStream(Path.of("target/classes/META-INF/spring-configuration-metadata.json"))) {
            all = ConfigurationMetadataRepositoryJsonBuilder.create(json)
                    .build()
                    .getAllProperties();
        }
        all.forEach((name, property) -> {
            if (name.startsWith(ANY_POOL) && name.lastIndexOf('*') < ANY_POOL.length()) {
                ofAPool.put(name.substring(ANY_POOL.length()), property);
            }
        });
    }

    @Test
    void theKeysAreThoseOfTheTable() {
        Set<String> keys = new HashSet<>(Lists.transform(Setting.all(), Setting::name));
        keys.addAll(List.of(Declaration.SCHEDULED, "lanes", "keyed"));
        keys.remove(Declaration.STOP_ON_EXIT);
        assertEquals(keys, ofAPool.keySet());
        assertEquals(
                keys,
                Stream.of(PoolProperties.class.getRecordComponents())
                        .map(key -> CaseFormat.LOWER_CAMEL.to(CaseFormat.LOWER_HYPHEN, key.getName()))
                        .collect(toSet()));
        assertEquals(
                "java.util.Map<java.lang.String," + PoolProperties.class.getName() + ">",
                all.get(Declarations.POOLS).getType());
        assertEquals("java.lang.String", all.get(Declarations.TASK_EXECUTOR).getType());
        assertEquals(true, all.get(Declarations.TIMERS).getDefaultValue());
        WebProperties.SETTINGS.forEach(key -> assertEquals(
                "java.lang.String", all.get(WebProperties.PREFIX + key).getType()));
    }

    @Test
    void theParserTakesEveryHint() {
        ofAPool.forEach((key, property) -> property.getHints()
                .getValueHints()
                .forEach(hint ->
                        assertDoesNotThrow(() -> Sluice.builder("hint").settings(Map.of(key, hint.getValue())))));
    }

    @Test
    void theTypesAndDefaultsAreThoseOfTheTable() {
        for (RecordComponent component : PoolProperties.class.getRecordComponents()) {
            Setting<?> setting = SettingsParser.find(component.getName()).orElse(null);
            if (setting == null) {
                continue; // "scheduled", "lanes" and "keyed" are Spring's own.
            }
            ConfigurationMetadataProperty property = ofAPool.get(setting.name());
            Object expected = setting.hasDefault() ? setting.defaultValue() : null;
            Class<?> type = expected instanceof Boolean ? Boolean.class : String.class;
            assertEquals(type, component.getType(), setting.name());
            assertEquals(type.getName(), property.getType(), setting.name());
            Object stated = property.getDefaultValue() == null
                    ? null
                    : new PoolConfigBuilder()
                            .settings(Map.of(setting.name(), property.getDefaultValue()))
                            .get(setting);
            // A declared pool cancels its timers unless it is told not to.
            assertEquals(setting.equals(Setting.CANCEL_TIMERS_ON_SHUTDOWN) ? true : expected, stated, setting.name());
        }
    }

    @Test
    void theKeysAndDefaultsOfLanesAndLimitersAreTheirOwn() {
        try (Pool pool = Sluice.single("p")) {
            check(ANY_POOL + "lanes", PoolProperties.OfLane.class, pool.lane("lane", lane -> {}));
            check(ANY_POOL + "keyed", PoolProperties.OfKeyed.class, pool.keyed("keys", keys -> {}));
            check(Declarations.LIMITERS, PoolProperties.OfLimiter.class, Sluice.limiter("limiter", limiter -> {}));
        }
    }

    private void check(String group, Class<?> type, Monitored withDefaults) {
        Map<String, String> defaults = withDefaults.settings();
        Map<String, Object> stated = new HashMap<>();
        for (RecordComponent component : type.getRecordComponents()) {
            String key = CaseFormat.LOWER_CAMEL.to(CaseFormat.LOWER_HYPHEN, component.getName());
            stated.put(key, all.get(group + ".*." + key).getDefaultValue());
        }
        stated.remove(Declaration.JMX);
        withDefaults.reconfigure(stated);

        assertEquals(defaults.keySet(), stated.keySet());
        assertEquals(defaults, withDefaults.settings());
        assertEquals(
                "java.util.Map<java.lang.String," + type.getName() + ">",
                all.get(group).getType());
    }
}

package dev.sluice.spring;

import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.base.CaseFormat;
import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolSettings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.boot.configurationmetadata.ConfigurationMetadataProperty;
import org.springframework.boot.configurationmetadata.ConfigurationMetadataRepositoryJsonBuilder;

/** Reads the metadata with Boot's own reader for tools. */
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
            if (name.startsWith(ANY_POOL)) {
                ofAPool.put(name.substring(ANY_POOL.length()), property);
            }
        });
    }

    @Test
    void theKeysAreThoseOfTheParser() {
        Set<String> keys = new HashSet<>(PoolSettings.settingNames());
        keys.add(Declaration.SCHEDULED);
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
    }

    @Test
    void theParserTakesEveryHintAndAgreesOnTheDefaults() {
        Map<String, Object> defaults = new HashMap<>();
        ofAPool.remove(Declaration.SCHEDULED);
        ofAPool.forEach((key, property) -> {
            property.getHints()
                    .getValueHints()
                    .forEach(hint -> Sluice.builder("hint").settings(Map.of(key, hint.getValue())));
            if (property.getDefaultValue() != null) {
                defaults.put(key, property.getDefaultValue());
            }
        });
        try (Pool stated = Sluice.builder("stated").settings(defaults).buildScheduled();
                Pool actual = Sluice.builder("actual").build()) {
            assertEquals(actual.config(), stated.config());
        }
    }
}

package dev.sluice.kafka;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.function.Executable;

class SettingsTest {

    @RegisterExtension
    final Scene scene = new Scene();

    private static ConsumerBuilder<String, String> builder(Map<?, ?> properties) {
        return OrderedConsumer.builder("c", properties, new StringDeserializer(), new StringDeserializer());
    }

    private static void assertRefused(Executable call, String... parts) {
        String message = assertThrows(IllegalArgumentException.class, call).getMessage();
        for (String part : parts) {
            assertTrue(message.contains(part), message);
        }
    }

    @Test
    void autoCommitIsRefusedHoweverItIsTyped() {
        for (Object on : List.of(true, "true", " TRUE ")) {
            assertRefused(
                    () -> builder(Map.of("group.id", "g", "enable.auto.commit", on)),
                    "enable.auto.commit",
                    "must be false");
        }
        assertThrows(ConfigException.class, () -> builder(Map.of("group.id", "g", "enable.auto.commit", "yes")));
    }

    @Test
    void theClientGetsTheUsersPropertiesWithAutoCommitOffAndStartsAtTheEarliestOffset() {
        Properties properties = new Properties();
        properties.setProperty("group.id", "g");
        properties.setProperty("max.poll.records", "7");
        Map<String, Object> given = new HashMap<>();

        scene.manage(builder(properties)
                .topics("t")
                .client(completed -> {
                    given.putAll(completed);
                    return scene.client;
                })
                .start(record -> {}));

        assertEquals(false, given.get("enable.auto.commit"));
        assertEquals("earliest", given.get("auto.offset.reset"));
        assertEquals("7", given.get("max.poll.records"));
        assertEquals(2, properties.size());
    }

    @Test
    void badSettingsAreRefusedWithTheirNameAndValue() {
        ConsumerBuilder<String, String> builder = builder(Map.of("group.id", "g", "max.poll.interval.ms", " 6000"));

        assertRefused(() -> builder(Map.of("group.id", " ")), "group.id");
        assertRefused(() -> builder.topics("a, b"), "\"a, b\"", "argument of its own");
        assertRefused(() -> builder.topics(), "topics is empty");
        assertRefused(() -> builder.concurrency(0), "concurrency is 0");
        assertRefused(() -> builder.tries(0), "tries is 0");
        assertRefused(() -> builder.maxAhead(-1), "maxAhead is -1");
        assertRefused(() -> builder.commitInterval(Duration.ZERO), "commitInterval is PT0S");
        assertRefused(() -> builder.backoff(Duration.ofSeconds(2), Duration.ofSeconds(1)), "PT1S", "PT2S");
        assertRefused(() -> builder.gracePeriod(Duration.ofSeconds(4)), "gracePeriod is PT4S", "6000");
        assertThrows(IllegalStateException.class, () -> builder.start(record -> {}));
    }

    @Test
    void aClientThatCannotBeMadeLeavesNoPoolBehind() {
        ConsumerBuilder<String, String> noServers = builder(Scene.PROPERTIES).topics("t");

        assertThrows(KafkaException.class, () -> noServers.start(record -> {}));

        assertEquals(List.of(), Sluice.pools());
    }

    @Test
    void concurrencyIsAdaptiveUnlessANumberIsGiven() {
        ConsumerBuilder<String, String> builder =
                builder(Scene.PROPERTIES).topics("t").client(properties -> new Scene.Client());

        try (OrderedConsumer adaptive = builder.start(record -> {});
                OrderedConsumer fixed = builder.concurrency(7).start(record -> {})) {
            assertEquals("true", adaptive.executor().settings().get("adaptive"));
            assertEquals("false", fixed.executor().settings().get("adaptive"));
            assertEquals(7, fixed.executor().stats().limit());
        }
    }
}

package dev.sluice.kafka;

import static com.google.common.base.Preconditions.checkArgument;
import static org.apache.kafka.clients.consumer.ConsumerConfig.AUTO_OFFSET_RESET_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.GROUP_ID_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** The user's properties for Kafka's client, checked and completed. */
final class ClientProperties {

    private final Map<String, Object> properties = new HashMap<>();

    ClientProperties(Map<?, ?> given) {
        given.forEach((name, value) -> properties.put(String.valueOf(name), value));
        properties.values().removeIf(value -> value == null);
        Object group = properties.get(GROUP_ID_CONFIG);
        checkArgument(
                group != null && !group.toString().isBlank(),
                "group.id is missing or blank, but offsets are committed for a group. Set it, such as to \"billing\".");
        Object autoCommit = properties.getOrDefault(ENABLE_AUTO_COMMIT_CONFIG, false);
        checkArgument(
                ConfigDef.parseType(ENABLE_AUTO_COMMIT_CONFIG, autoCommit, ConfigDef.Type.BOOLEAN)
                        .equals(false),
                "enable.auto.commit is \"%s\", but must be false, since it commits records that have not been handled."
                        + " Leave it out.",
                autoCommit);
        properties.put(ENABLE_AUTO_COMMIT_CONFIG, false);
        // Under Kafka's "latest", a crash before the group's first commit would lose the records that were in flight.
        properties.putIfAbsent(AUTO_OFFSET_RESET_CONFIG, "earliest");
        // A resumed partition waits for the fetch in flight, which a broker holds this long if the others are idle.
        properties.putIfAbsent(FETCH_MAX_WAIT_MS_CONFIG, 50);
        properties.put(KEY_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class);
        properties.put(VALUE_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class);
    }

    Duration maxPollInterval() {
        Object byDefault = ConsumerConfig.configDef().defaultValues().get(MAX_POLL_INTERVAL_MS_CONFIG);
        Object millis = properties.getOrDefault(MAX_POLL_INTERVAL_MS_CONFIG, byDefault);
        return Duration.ofMillis((int) ConfigDef.parseType(MAX_POLL_INTERVAL_MS_CONFIG, millis, ConfigDef.Type.INT));
    }

    Map<String, Object> toMap() {
        return new HashMap<>(properties);
    }
}

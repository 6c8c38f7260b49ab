package dev.sluice.benchmarks.kafka;

import com.google.common.collect.ImmutableMap;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** What a contender needs in order to start. */
record Setup(String address, String topic, String group, int threads, Settings settings, Handler handler) {

    /** The properties for Kafka's client. They are strings, since SmallRye takes nothing else. */
    Map<String, Object> clientProperties() {
        return ImmutableMap.<String, Object>builder()
                .put("bootstrap.servers", address)
                .put("group.id", group)
                .put("enable.auto.commit", "false")
                .put("auto.offset.reset", "earliest")
                .put("key.deserializer", StringDeserializer.class.getName())
                .put("value.deserializer", ByteArrayDeserializer.class.getName())
                .put("max.poll.records", String.valueOf(pollRecords()))
                .put("max.partition.fetch.bytes", String.valueOf(1_024 * settings.get("fetch", 1_024)))
                // A fetch for drained partitions holds up the others for this long, and a topic that ends has many.
                .put("fetch.max.wait.ms", String.valueOf(settings.get("wait", 10)))
                .buildOrThrow();
    }

    int pollRecords() {
        return settings.get("poll", 500);
    }

    Duration commitInterval() {
        return Duration.ofMillis(settings.get("commit", 1_000));
    }
}

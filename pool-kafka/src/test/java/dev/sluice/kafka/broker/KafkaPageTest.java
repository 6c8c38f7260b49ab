package dev.sluice.kafka.broker;

import static dev.sluice.kafka.broker.Patience.awaitEqual;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.CharMatcher;
import dev.sluice.kafka.ConsumerMetrics;
import dev.sluice.kafka.OrderedConsumer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;

/** Runs the examples of docs/kafka.md, which quotes this file. */
@OnBroker
class KafkaPageTest {

    private final List<String> shipped = new CopyOnWriteArrayList<>();

    private OrderedConsumer example(String servers, Producer<byte[], byte[]> producer, MeterRegistry registry) {
        Map<String, String> properties = Map.of("bootstrap.servers", servers, "group.id", "shipping");

        OrderedConsumer consumer = OrderedConsumer.builder(
                        "orders", properties, new StringDeserializer(), new StringDeserializer())
                .topics("orders")
                .tries(3)
                .deadLetter((record, failure) -> producer.send(
                                new ProducerRecord<>("orders.dead", record.key(), record.value()))
                        .get())
                .start(record -> ship(record.key(), record.value()));

        Runtime.getRuntime().addShutdownHook(new Thread(consumer::close));

        new ConsumerMetrics(consumer).bindTo(registry);
        return consumer;
    }

    private void ship(String customer, String item) throws IOException {
        if (item.equals("piano")) {
            throw new IOException("too heavy");
        }
        shipped.add(customer + " " + item);
    }

    @Test
    void theExampleShipsWhatItCanAndSetsTheRestAside(Topic topic) throws Exception {
        topic.broker.createTopic("orders", 1, Map.of());
        topic.broker.createTopic("orders.dead", 1, Map.of());
        topic.send(Stream.of("book", "piano", "pen")
                .map(item -> new ProducerRecord<>("orders", "c-1".getBytes(UTF_8), item.getBytes(UTF_8)))
                .toList());
        MeterRegistry registry = new SimpleMeterRegistry();

        try (Producer<byte[], byte[]> producer = topic.broker.newProducer(Map.of());
                OrderedConsumer consumer = example(topic.broker.address(), producer, registry)) {
            awaitEqual(2, shipped::size);

            assertEquals(List.of("c-1 book", "c-1 pen"), shipped);
            assertEquals(1, consumer.stats().deadLettered());
            assertEquals(
                    2, registry.get("sluice.consumer.retries").functionCounter().count());
        }
    }

    @Test
    void eachJavaBlockOfThePageIsInThisFile() throws IOException {
        Path source = Path.of("src/test/java", getClass().getName().replace('.', '/') + ".java");
        String code = CharMatcher.whitespace().removeFrom(Files.readString(source));
        List<String> blocks = Pattern.compile("(?s)```java(.*?)```")
                .matcher(Files.readString(Path.of("../docs/kafka.md")))
                .results()
                .map(block -> block.group(1))
                .toList();

        assertFalse(blocks.isEmpty());
        blocks.forEach(
                block -> assertTrue(code.contains(CharMatcher.whitespace().removeFrom(block)), block));
    }
}

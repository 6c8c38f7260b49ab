package dev.sluice.benchmarks.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.broker.Broker;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * A topic that holds a whole workload.
 *
 * @param keys how many keys have a record
 */
record Topic(String name, int records, int keys) {

    static final int PARTITIONS = 8;

    static Topic fill(Broker broker, String name, Workload workload) throws InterruptedException, ExecutionException {
        broker.createTopic(name, PARTITIONS, Map.of());
        CompletableFuture<Exception> failure = new CompletableFuture<>();
        // One request at a time, or a new partition can refuse the first batch and take the second.
        Map<String, ?> settings =
                Map.of("linger.ms", 50, "batch.size", 65_536, "max.in.flight.requests.per.connection", 1);
        try (KafkaProducer<byte[], byte[]> producer = broker.newProducer(settings)) {
            workload.jobs().forEach(job -> {
                byte[] key = ("key-" + job.key()).getBytes(UTF_8);
                var unused = producer.send(new ProducerRecord<>(name, key, job.encode()), (sent, thrown) -> {
                    if (thrown != null) {
                        failure.complete(thrown);
                    }
                });
            });
        }
        if (failure.isDone()) {
            throw new ExecutionException("A record did not reach " + name, failure.get());
        }
        return new Topic(name, workload.records(), workload.keys());
    }
}

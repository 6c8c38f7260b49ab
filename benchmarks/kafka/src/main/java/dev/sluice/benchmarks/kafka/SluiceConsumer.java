package dev.sluice.benchmarks.kafka;

import dev.sluice.kafka.ConsumerBuilder;
import dev.sluice.kafka.OrderedConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Sluice's {@code OrderedConsumer}. */
final class SluiceConsumer {

    private SluiceConsumer() {}

    static AutoCloseable startFixed(Setup setup) {
        return start(builder(setup).concurrency(setup.threads()), setup.handler());
    }

    static AutoCloseable startAdaptive(Setup setup) {
        return start(builder(setup), setup.handler());
    }

    private static ConsumerBuilder<String, byte[]> builder(Setup setup) {
        ConsumerBuilder<String, byte[]> builder = OrderedConsumer.builder(
                        "bench", setup.clientProperties(), new StringDeserializer(), new ByteArrayDeserializer())
                .topics(setup.topic())
                .commitInterval(setup.commitInterval());
        Integer ahead = setup.settings().values().get("ahead");
        return ahead == null ? builder : builder.maxAhead(ahead);
    }

    private static AutoCloseable start(ConsumerBuilder<String, byte[]> builder, Handler handler) {
        return builder.start(record -> handler.handle(record.value()));
    }
}

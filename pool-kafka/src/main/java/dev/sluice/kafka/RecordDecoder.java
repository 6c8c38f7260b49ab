package dev.sluice.kafka;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/** Deserializes a record as part of its try, so that a bad one fails alone and does not stop the polling. */
record RecordDecoder<K, V>(Deserializer<K> keys, Deserializer<V> values) {

    ConsumerRecord<K, V> decode(ConsumerRecord<byte[], byte[]> raw) {
        return new ConsumerRecord<>(
                raw.topic(),
                raw.partition(),
                raw.offset(),
                raw.timestamp(),
                raw.timestampType(),
                raw.serializedKeySize(),
                raw.serializedValueSize(),
                decode(keys, raw, raw.key()),
                decode(values, raw, raw.value()),
                raw.headers(),
                raw.leaderEpoch());
    }

    /** Kafka's client calls a deserializer from one thread, and never for null. So that is all that one has to allow. */
    private static <T> @Nullable T decode(
            Deserializer<T> deserializer, ConsumerRecord<?, ?> raw, byte @Nullable [] bytes) {
        if (bytes == null) {
            return null;
        }
        synchronized (deserializer) {
            return deserializer.deserialize(raw.topic(), raw.headers(), bytes);
        }
    }
}

package dev.sluice.kafka;

import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Handles one record, and may block. It is called on many threads at once, but never twice at once for one key.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
@FunctionalInterface
public interface RecordHandler<K, V> {

    /** The record is done once this returns. If this throws, the record is tried again. */
    void handle(ConsumerRecord<K, V> record) throws Exception;
}

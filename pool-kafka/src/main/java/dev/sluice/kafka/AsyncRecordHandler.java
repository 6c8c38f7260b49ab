package dev.sluice.kafka;

import java.util.concurrent.CompletionStage;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Starts to handle one record, and should not block. The record keeps its key, and no thread, until the stage ends.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
@FunctionalInterface
public interface AsyncRecordHandler<K, V> {

    /** The record is done once the stage succeeds. If the stage fails, or this throws, the record is tried again. */
    CompletionStage<?> handle(ConsumerRecord<K, V> record) throws Exception;
}

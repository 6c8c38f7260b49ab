package dev.sluice.kafka;

import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Takes a record whose last try has failed. It may block, and is called on up to 16 threads at once. */
@FunctionalInterface
public interface DeadLetterHook {

    /**
     * Stores {@code record} somewhere safe. The record is done once this returns. If this throws, it is called again
     * after a back-off, for as long as that takes.
     *
     * @param record as bytes, since deserializing it may be what failed
     * @param failure that of the last try
     */
    void accept(ConsumerRecord<byte[], byte[]> record, Throwable failure) throws Exception;
}

package dev.sluice.kafka;

/** The counts of an {@link OrderedConsumer}. This interface is not meant to be implemented elsewhere, and may gain methods. */
public interface ConsumerStats {

    /** The offsets between each assigned partition's finished prefix and its end, in total. It is measured once a second. */
    long lag();

    /** The records that have been polled and are not done: queued, running, backing off or halted. */
    long inFlight();

    /** The records that the handler has succeeded with. */
    long handled();

    /** The tries that were not a record's first. Calls of the dead-letter hook are not tries. */
    long retries();

    /** The records that the dead-letter hook has taken. */
    long deadLettered();

    /** The records that have failed their last try and hold up their keys: there is no dead-letter hook, or it fails. */
    int halted();

    /** The partitions that are assigned to this consumer. */
    int partitions();

    /** Those that are paused, because they are too far ahead of their finished prefix. */
    int pausedPartitions();
}

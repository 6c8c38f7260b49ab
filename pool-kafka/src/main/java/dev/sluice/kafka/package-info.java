/** A Kafka consumer that handles records in order by key. Start at {@link dev.sluice.kafka.OrderedConsumer}. */
@NullMarked
package dev.sluice.kafka;

import org.jspecify.annotations.NullMarked;

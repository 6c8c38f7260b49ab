package dev.sluice.kafka;

import dev.sluice.kafka.Delivery.State;
import java.util.ArrayDeque;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The records of one assigned partition, from the first that is not done to the last that was polled. All before them are
 * its <em>finished prefix</em>. A partition that is assigned again gets a new window, so a late result changes nothing.
 * Only the polling thread uses this.
 */
final class PartitionWindow {

    final Cutoff cutoff = new Cutoff();
    boolean paused;

    /** What the broker is known to have. */
    @Nullable
    OffsetAndMetadata committed;

    private final ArrayDeque<Delivery> deliveries = new ArrayDeque<>();
    private long added;
    private long bytes;

    /** Where the next poll starts. It can be far past the last record, since offsets have gaps. */
    private @Nullable OffsetAndMetadata position;

    Delivery add(ConsumerRecord<byte[], byte[]> record, Object key, Delivery.Owner owner) {
        Delivery delivery = new Delivery(record, key, added++, cutoff, owner);
        deliveries.add(delivery);
        bytes += delivery.bytes;
        return delivery;
    }

    /** Called only once every record before {@code next} has been added. */
    void advanceTo(OffsetAndMetadata next) {
        position = next;
    }

    /** Extends the finished prefix as far as it goes. */
    void removeDone() {
        while (!deliveries.isEmpty() && deliveries.getFirst().state == State.DONE) {
            bytes -= deliveries.removeFirst().bytes;
        }
    }

    /** The end of the finished prefix, or null if nothing has been polled. */
    @Nullable
    OffsetAndMetadata prefixEnd() {
        removeDone();
        Delivery first = deliveries.peekFirst();
        return first == null ? position : new OffsetAndMetadata(first.record.offset(), first.record.leaderEpoch(), "");
    }

    /** How many offsets have been polled past the finished prefix. */
    long offsetsAhead() {
        OffsetAndMetadata prefixEnd = prefixEnd();
        return position == null || prefixEnd == null ? 0 : Math.max(0, position.offset() - prefixEnd.offset());
    }

    int records() {
        return deliveries.size();
    }

    long bytes() {
        return bytes;
    }

    long running() {
        return deliveries.stream().filter(Delivery::isRunning).count();
    }
}

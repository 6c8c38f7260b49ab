package dev.sluice.kafka.broker;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The records that a handler has finished, in the order in which it did. */
final class Handled {

    private final Queue<ConsumerRecord<String, String>> records = new ConcurrentLinkedQueue<>();

    static List<Long> range(long from, long toExclusive) {
        return LongStream.range(from, toExclusive).boxed().toList();
    }

    void add(ConsumerRecord<String, String> record) {
        records.add(record);
    }

    int count() {
        return records.size();
    }

    List<Long> offsets(Predicate<ConsumerRecord<String, String>> which) {
        return records.stream().filter(which).map(ConsumerRecord::offset).toList();
    }

    List<Long> sortedOffsets(int partition) {
        return offsets(record -> record.partition() == partition).stream()
                .sorted()
                .toList();
    }
}

package dev.sluice.kafka;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** The figures that only the polling thread can measure, for any thread to read. */
final class PartitionGauges {

    /** Short, since no record is polled meanwhile. */
    private static final Duration TIMEOUT = Duration.ofMillis(100);

    volatile long lag;
    volatile int assigned;
    volatile int paused;

    private Set<TopicPartition> pausedBefore = Set.of();

    void count(Map<TopicPartition, PartitionWindow> windows) {
        assigned = windows.size();
        paused = Maps.filterValues(windows, window -> window.paused).size();
    }

    void measureLag(Consumer<?, ?> client, Map<TopicPartition, PartitionWindow> windows, Log log) {
        Set<TopicPartition> pausedNow =
                Set.copyOf(Maps.filterValues(windows, window -> window.paused).keySet());
        try {
            // The client learns a partition's end from its fetches, and a paused one has none. Asking updates it.
            Set<TopicPartition> stale = Sets.intersection(pausedBefore, pausedNow);
            pausedBefore = pausedNow;
            if (!stale.isEmpty()) {
                client.endOffsets(stale, TIMEOUT);
            }
        } catch (KafkaException failure) {
            log.log(Level.DEBUG, () -> "could not read the ends of its paused partitions", failure);
        }
        lag = windows.entrySet().stream()
                .mapToLong(entry -> client.currentLag(entry.getKey()).orElse(0)
                        + entry.getValue().offsetsAhead())
                .sum();
    }
}

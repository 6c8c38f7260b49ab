package dev.sluice.kafka;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;

/**
 * Pauses a partition that is too far ahead of its finished prefix, and resumes it at half that distance.
 *
 * @param maxAhead in records, for each partition
 * @param maxBufferedBytes for all partitions, which get equal shares so that one cannot starve the rest
 */
record FlowControl(int maxAhead, long maxBufferedBytes) {

    /** Returns whether it resumed any partition. */
    boolean apply(Consumer<?, ?> client, Map<TopicPartition, PartitionWindow> windows) {
        long maxBytes = Math.max(1, maxBufferedBytes / Math.max(1, windows.size()));
        List<TopicPartition> toPause = new ArrayList<>();
        List<TopicPartition> toResume = new ArrayList<>();
        windows.forEach((partition, window) -> {
            window.removeDone();
            boolean paused = window.paused
                    ? window.records() > maxAhead / 2 || window.bytes() > maxBytes / 2
                    : window.records() >= maxAhead || window.bytes() >= maxBytes;
            if (paused != window.paused) {
                window.paused = paused;
                (paused ? toPause : toResume).add(partition);
            }
        });
        if (!toPause.isEmpty()) {
            client.pause(toPause);
        }
        if (!toResume.isEmpty()) {
            client.resume(toResume);
        }
        return !toResume.isEmpty();
    }
}

package dev.sluice.kafka;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.jspecify.annotations.Nullable;

/** Commits finished prefixes. A commit that fails loses nothing, so it is only logged. Only the polling thread uses this. */
final class Committer {

    private final Consumer<?, ?> client;
    private final Duration timeout;
    private final Log log;

    /** With one commit at a time, none pile up while the broker is away. */
    private boolean awaitingReply;

    Committer(Consumer<?, ?> client, Duration timeout, Log log) {
        this.client = client;
        this.timeout = timeout;
        this.log = log;
    }

    /** Does not wait. What fails is sent again by the next call. */
    void commitAsync(Map<TopicPartition, PartitionWindow> windows) {
        Map<TopicPartition, OffsetAndMetadata> offsets = uncommitted(windows);
        if (awaitingReply || offsets.isEmpty()) {
            return;
        }
        Map<TopicPartition, PartitionWindow> sent =
                Map.copyOf(windows); // By the reply, a partition may have a new one.
        awaitingReply = true;
        client.commitAsync(offsets, (unused, failure) -> onReply(sent, offsets, failure));
    }

    private void onReply(
            Map<TopicPartition, PartitionWindow> sent,
            Map<TopicPartition, OffsetAndMetadata> offsets,
            @Nullable Exception failure) {
        awaitingReply = false;
        if (failure == null) {
            sent.forEach((partition, window) -> window.committed = offsets.getOrDefault(partition, window.committed));
        } else {
            Level level = failure instanceof RebalanceInProgressException ? Level.DEBUG : Level.WARNING;
            log.log(level, () -> "could not commit " + offsets.keySet() + ", and will try again", failure);
        }
    }

    /** For partitions that are being given up. */
    void commitSync(Map<TopicPartition, PartitionWindow> windows) {
        try {
            commitOrThrow(windows);
        } catch (KafkaException failure) {
            logLastCommit(windows, failure);
        }
    }

    /** Like {@link #commitSync}, but it lets a rebalance finish first, by calling {@code poll}. That may remove windows. */
    void commitOnClose(Map<TopicPartition, PartitionWindow> windows, Runnable poll) {
        long start = System.nanoTime();
        try {
            while (true) {
                try {
                    commitOrThrow(windows);
                    return;
                } catch (RebalanceInProgressException rebalancing) {
                    if (System.nanoTime() - start > timeout.toNanos()) {
                        throw rebalancing;
                    }
                    poll.run();
                }
            }
        } catch (KafkaException failure) {
            logLastCommit(windows, failure);
        }
    }

    private void commitOrThrow(Map<TopicPartition, PartitionWindow> windows) {
        Map<TopicPartition, OffsetAndMetadata> offsets = uncommitted(windows);
        if (!offsets.isEmpty()) {
            client.commitSync(offsets, timeout);
        }
    }

    private void logLastCommit(Map<TopicPartition, PartitionWindow> windows, KafkaException failure) {
        log.log(
                Level.WARNING,
                () -> "could not commit " + windows.keySet() + ", so their next owner will handle some records again",
                failure);
    }

    private static Map<TopicPartition, OffsetAndMetadata> uncommitted(Map<TopicPartition, PartitionWindow> windows) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        windows.forEach((partition, window) -> {
            OffsetAndMetadata prefixEnd = window.prefixEnd();
            if (prefixEnd != null && !prefixEnd.equals(window.committed)) {
                offsets.put(partition, prefixEnd);
            }
        });
        return offsets;
    }
}

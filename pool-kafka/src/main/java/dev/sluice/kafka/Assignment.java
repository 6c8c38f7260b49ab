package dev.sluice.kafka;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.util.concurrent.Uninterruptibles;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.common.TopicPartition;

/** The partitions that this consumer owns. The client calls this on the polling thread, which alone uses it. */
final class Assignment implements ConsumerRebalanceListener {

    private static final Duration CHECK_INTERVAL = Duration.ofMillis(2);

    final Map<TopicPartition, PartitionWindow> windows = new HashMap<>();

    /** Set once a close has had its own grace period. */
    boolean closing;

    private final Dispatcher dispatcher;
    private final Committer committer;
    private final Duration gracePeriod;
    private final Log log;

    Assignment(Dispatcher dispatcher, Committer committer, Duration gracePeriod, Log log) {
        this.dispatcher = dispatcher;
        this.committer = committer;
        this.gracePeriod = gracePeriod;
        this.log = log;
    }

    PartitionWindow windowOf(TopicPartition partition) {
        PartitionWindow window = windows.get(partition);
        checkState(window != null, "the client returned records of %s, which is not assigned", partition);
        return window;
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        partitions.forEach(partition -> windows.computeIfAbsent(partition, unused -> new PartitionWindow()));
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        Map<TopicPartition, PartitionWindow> revoked = remove(partitions);
        awaitRunning(revoked);
        committer.commitSync(revoked);
    }

    /**
     * Another consumer may own them already, so it is too late to wait or to commit. The client always loses all of its partitions,
     * but under the consumer protocol {@code partitions} leaves out those that were assigned as it was evicted.
     */
    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
        remove(List.copyOf(windows.keySet()));
    }

    private Map<TopicPartition, PartitionWindow> remove(Collection<TopicPartition> partitions) {
        Map<TopicPartition, PartitionWindow> removed = new HashMap<>();
        for (TopicPartition partition : partitions) {
            PartitionWindow window = windows.remove(partition);
            if (window != null) {
                window.cutoff.dropAll();
                removed.put(partition, window);
            }
        }
        if (!removed.isEmpty()) {
            dispatcher.removeDropped();
        }
        return removed;
    }

    /** It checks now and then, so that a record need not signal anybody when it ends. */
    private void awaitRunning(Map<TopicPartition, PartitionWindow> revoked) {
        long start = System.nanoTime();
        while (!closing && running(revoked) > 0) {
            if (System.nanoTime() - start >= gracePeriod.toNanos()) {
                log.log(
                        Level.WARNING,
                        () -> "gives up " + revoked.keySet() + " with " + running(revoked) + " records still running"
                                + " after its grace period. Their next owner will handle them again, perhaps meanwhile.",
                        null);
                return;
            }
            Uninterruptibles.sleepUninterruptibly(CHECK_INTERVAL);
        }
    }

    private static long running(Map<TopicPartition, PartitionWindow> windows) {
        return windows.values().stream().mapToLong(PartitionWindow::running).sum();
    }
}

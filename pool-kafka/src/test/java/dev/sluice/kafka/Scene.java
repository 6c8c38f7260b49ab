package dev.sluice.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A consumer on a scripted client, for the cases that a real broker cannot be made to show on demand. */
final class Scene implements BeforeEachCallback, AfterEachCallback {

    static final Map<String, String> PROPERTIES = Map.of("group.id", "g");

    final Client client = new Client();
    final Queue<LogRecord> log = new ConcurrentLinkedQueue<>();

    private final List<OrderedConsumer> consumers = new ArrayList<>();
    private final Logger logger = Logger.getLogger("dev.sluice.kafka");
    private final Handler capture = new Handler() {
        @Override
        public void publish(LogRecord record) {
            log.add(record);
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    };

    static ConditionFactory eventually() {
        return Awaitility.await()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(2))
                .atMost(Duration.ofSeconds(20));
    }

    static TopicPartition partition(int number) {
        return new TopicPartition("t", number);
    }

    ConsumerBuilder<String, String> builder() {
        return builder(new StringDeserializer());
    }

    <V> ConsumerBuilder<String, V> builder(Deserializer<V> values) {
        return OrderedConsumer.builder("c", PROPERTIES, new StringDeserializer(), values)
                .topics("t")
                .client(properties -> client)
                .concurrency(4)
                .commitInterval(Duration.ofMillis(1))
                .backoff(Duration.ofMillis(1), Duration.ofMillis(2));
    }

    /** Assigns partitions 0 and 1 to it, and closes it when the test ends. */
    OrderedConsumer manage(OrderedConsumer consumer) {
        consumers.add(consumer);
        client.assign(0, 1);
        return consumer;
    }

    void awaitCommit(int partition, long offset) {
        eventually().until(() -> client.committed(partition) == offset);
    }

    /** Long enough for the consumer to have acted on all that happened before. */
    void awaitPolls() {
        long before = client.polls.get();
        eventually().until(() -> client.polls.get() > before + 3);
    }

    boolean logged(String text) {
        return log.stream().anyMatch(record -> record.getMessage().contains(text));
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        logger.setUseParentHandlers(false);
        logger.setLevel(Level.ALL);
        logger.addHandler(capture);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        consumers.forEach(OrderedConsumer::close);
        logger.removeHandler(capture);
        logger.setLevel(null);
        logger.setUseParentHandlers(true);
    }

    /** Each step of its script is run inside a poll, as the real client runs its listener. */
    static final class Client extends MockConsumer<byte[], byte[]> {
        final AtomicLong polls = new AtomicLong();
        final Queue<RuntimeException> commitFailures = new ConcurrentLinkedQueue<>();
        final Set<TopicPartition> paused = ConcurrentHashMap.newKeySet();
        final Set<Thread> callers = ConcurrentHashMap.newKeySet();
        volatile boolean closed;

        private final Queue<Runnable> script = new ConcurrentLinkedQueue<>();
        private final Map<TopicPartition, Long> commits = new ConcurrentHashMap<>();
        private final Map<TopicPartition, Queue<ConsumerRecord<byte[], byte[]>>> unread = new HashMap<>();
        private final Map<TopicPartition, OffsetAndMetadata> nextOffsets = new HashMap<>();
        private ConsumerRebalanceListener listener;

        Client() {
            super("earliest");
        }

        void inPoll(Runnable step) {
            script.add(step);
        }

        void assign(int... partitions) {
            for (int number : partitions) {
                inPoll(() -> {
                    unread.put(partition(number), new ArrayDeque<>());
                    listener.onPartitionsAssigned(List.of(partition(number)));
                });
            }
        }

        void revoke(int number, boolean lost) {
            inPoll(() -> {
                if (lost) {
                    listener.onPartitionsLost(List.of(partition(number)));
                } else {
                    listener.onPartitionsRevoked(List.of(partition(number)));
                }
                unread.remove(partition(number));
                paused.remove(partition(number));
            });
        }

        void send(int partition, long offset, String key, String value) {
            sendBytes(partition, offset, key == null ? null : key.getBytes(UTF_8), value);
        }

        void sendBytes(int partition, long offset, byte[] key, String value) {
            byte[] bytes = value == null ? null : value.getBytes(UTF_8);
            ConsumerRecord<byte[], byte[]> record = new ConsumerRecord<>(
                    "t",
                    partition,
                    offset,
                    0,
                    TimestampType.CREATE_TIME,
                    key == null ? -1 : key.length,
                    bytes == null ? -1 : bytes.length,
                    key,
                    bytes,
                    new RecordHeaders(),
                    Optional.empty());
            inPoll(() -> unread.get(partition(partition)).add(record));
        }

        /** As when a poll passes only transaction markers. */
        void skipTo(int partition, long offset) {
            inPoll(() -> nextOffsets.put(partition(partition), new OffsetAndMetadata(offset)));
        }

        long committed(int partition) {
            return commits.getOrDefault(partition(partition), -1L);
        }

        @Override
        public synchronized void subscribe(Collection<String> topics, ConsumerRebalanceListener listener) {
            this.listener = listener;
        }

        /** Returns at most one record of each partition. */
        @Override
        public synchronized ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
            callers.add(Thread.currentThread());
            nextOffsets.clear();
            Runnable step = script.poll();
            if (step != null) {
                step.run();
            }
            Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> records = new HashMap<>();
            unread.forEach((partition, queue) -> {
                if (!paused.contains(partition) && !queue.isEmpty()) {
                    records.put(partition, List.of(queue.remove()));
                }
            });
            if (records.isEmpty() && script.isEmpty()) {
                LockSupport.parkNanos(1_000_000);
                polls.incrementAndGet();
            }
            return new ConsumerRecords<>(records, nextOffsets);
        }

        @Override
        public synchronized void commitAsync(
                Map<TopicPartition, OffsetAndMetadata> offsets, OffsetCommitCallback callback) {
            RuntimeException failure = commitFailures.poll();
            if (failure == null) {
                offsets.forEach((partition, offset) -> commits.put(partition, offset.offset()));
            }
            callers.add(Thread.currentThread());
            callback.onComplete(offsets, failure);
        }

        @Override
        public void commitSync(Map<TopicPartition, OffsetAndMetadata> offsets, Duration timeout) {
            commitAsync(offsets, (unused, failure) -> {
                if (failure != null) {
                    throw (RuntimeException) failure;
                }
            });
        }

        @Override
        public synchronized void pause(Collection<TopicPartition> partitions) {
            paused.addAll(partitions);
        }

        @Override
        public synchronized void resume(Collection<TopicPartition> partitions) {
            paused.removeAll(partitions);
        }

        @Override
        public OptionalLong currentLag(TopicPartition partition) {
            return OptionalLong.of(unread.get(partition).size());
        }

        @Override
        public Map<TopicPartition, Long> endOffsets(Collection<TopicPartition> partitions, Duration timeout) {
            return Map.of();
        }

        @Override
        public void close(CloseOptions options) {
            callers.add(Thread.currentThread());
            closed = true;
        }
    }
}

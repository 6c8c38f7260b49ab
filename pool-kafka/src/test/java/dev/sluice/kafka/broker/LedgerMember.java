package dev.sluice.kafka.broker;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import dev.sluice.kafka.ConsumerBuilder;
import dev.sluice.kafka.OrderedConsumer;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.IntegerDeserializer;

/** One of the ledger's consumer processes. It exits with 0 only if it was asked to leave, and closed cleanly. */
public final class LedgerMember {

    private static final int TRIES_PER_FAILURE = 200;

    private final LedgerBoard board;
    private final OutputStream entries;
    private final Random random;
    private final Multiset<Integer> keysInHand = ConcurrentHashMultiset.create();
    private final ScheduledExecutorService timer = Executors.newScheduledThreadPool(2);

    private LedgerMember(LedgerBoard board, OutputStream entries, long seed) {
        this.board = board;
        this.entries = entries;
        random = new Random(seed);
    }

    /** Takes the broker's address, the topic, the protocol, the folder, its number, whether it is async, and a seed. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        KafkaLogging.keepQuiet();
        Path folder = Path.of(arguments[3]);
        int number = Integer.parseInt(arguments[4]);
        LedgerBoard board = new LedgerBoard(folder);
        // Unbuffered, so that an entry outlives a kill. Not a channel, which an interrupt would close.
        OutputStream entries =
                new FileOutputStream(LedgerEntry.file(folder, number).toFile(), true);
        LedgerMember member = new LedgerMember(board, entries, Long.parseLong(arguments[6]));
        var builder = builder(arguments[0], arguments[1], Protocol.valueOf(arguments[2]), number);
        OrderedConsumer consumer = Boolean.parseBoolean(arguments[5])
                ? builder.startAsync(member::handleAsync)
                : builder.start(member::handle);
        while (!board.isAskedToLeave(number) && !consumer.termination().isDone()) {
            Thread.sleep(20);
        }
        consumer.close();
        System.exit(consumer.termination().isCompletedExceptionally() ? 1 : 0);
    }

    private static ConsumerBuilder<Integer, Integer> builder(
            String address, String topic, Protocol protocol, int number) {
        Map<String, Object> properties = protocol.properties(address, topic);
        properties.put("client.id", String.valueOf(number));
        if (protocol != Protocol.CONSUMER) { // There the broker sets it.
            properties.put("session.timeout.ms", 4_000);
        }
        return OrderedConsumer.builder("ledger", properties, new IntegerDeserializer(), new IntegerDeserializer())
                .topics(topic)
                .client(StampingClient::new)
                .concurrency(16)
                .maxAhead(1_000) // Low enough that partitions are paused as they move.
                .tries(100)
                .backoff(Duration.ofMillis(1), Duration.ofMillis(20))
                .commitInterval(Duration.ofMillis(100))
                .gracePeriod(Duration.ofSeconds(1));
    }

    private void handle(ConsumerRecord<Integer, Integer> record) throws InterruptedException {
        Runnable finish = begin(record);
        Thread.sleep(workMillis());
        finish.run();
    }

    private CompletionStage<?> handleAsync(ConsumerRecord<Integer, Integer> record) {
        return CompletableFuture.runAsync(begin(record), finish -> timer.schedule(finish, workMillis(), MILLISECONDS));
    }

    private int workMillis() {
        return random.nextInt(board.isSlow() ? 300 : 2);
    }

    /** Takes the key in hand, and returns the rest of the try. */
    private Runnable begin(ConsumerRecord<Integer, Integer> record) {
        int hands = keysInHand.add(record.key(), 1) + 1;
        long start = board.tick();
        return () -> {
            try {
                if (hands == 1 && random.nextInt(TRIES_PER_FAILURE) == 0) { // An overlap is always written down.
                    throw new IllegalStateException("a planned failure");
                }
                int assignment = StampingClient.assignmentOf(record);
                entries.write(new LedgerEntry(record.key(), record.value(), assignment, hands, start, board.tick())
                        .toBytes());
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            } finally {
                keysInHand.remove(record.key());
            }
        };
    }
}

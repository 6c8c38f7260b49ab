package dev.sluice.kafka.broker;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.primitives.Ints;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Takes the ledger's records through its events. Each event has its own slice of the records, and strikes partway through
 * it. The handlers are slow from there until the group has settled, so that records flow throughout.
 */
final class LedgerRun implements AutoCloseable {

    enum Event {
        JOIN,
        LEAVE,
        KILL,
        RESTART_BROKER
    }

    private static final int PARTITIONS = 6;

    private final Topic topic;
    private final Random random;
    private final LedgerBoard board;
    private final LedgerGroup group;
    private int sent;

    LedgerRun(Topic topic, Protocol protocol, Path folder, Random random) throws IOException {
        this.topic = topic;
        this.random = random;
        board = new LedgerBoard(folder);
        group = new LedgerGroup(topic, protocol, folder, board, random);
    }

    /** Starts with two processes. Returns once all that were left have closed. */
    LedgerAudit run(int records, List<Event> events) throws Exception {
        topic.create(PARTITIONS);
        group.join();
        group.join();
        await("the group to form", group::isSettled);
        for (int i = 0; i < events.size(); i++) {
            runSlice((records - sent) / (events.size() - i), events.get(i));
        }
        while (group.size() > 0) {
            group.leave();
        }
        assertEquals(topic.ends(), topic.committed(), "the committed offsets");
        return new LedgerAudit(records, group.entries());
    }

    private void runSlice(int records, Event event) throws Exception {
        board.slowDownAfter(random.nextInt(records / 4, records)); // At two ticks a record, in the first half.
        send(records);
        await("the point for " + event, board::isSlow);
        long before = committed();
        switch (event) {
            case JOIN -> group.join();
            case LEAVE -> group.leave();
            case KILL -> group.kill();
            case RESTART_BROKER -> topic.broker.restart();
        }
        await("the group to settle after " + event, group::isSettled);
        long settled = committed(); // A restarted broker calls the group stable before any member is back.
        await("a commit after " + event, () -> settled >= sent || committed() > settled);
        System.out.printf("  %s from %,d to %,d committed, of %,d sent%n", event, before, committed(), sent);
        board.speedUp();
        await("the commit of " + sent + " records after " + event, () -> committed() >= sent);
    }

    private void send(int records) throws InterruptedException, ExecutionException {
        topic.send(
                IntStream.range(sent, sent + records).mapToObj(this::toRecord).toList());
        sent += records;
    }

    private ProducerRecord<byte[], byte[]> toRecord(int record) {
        int key = LedgerAudit.keyOf(record);
        return new ProducerRecord<>(
                topic.name, key % PARTITIONS, Ints.toByteArray(key), Ints.toByteArray(LedgerAudit.sequenceOf(record)));
    }

    private long committed() throws InterruptedException, ExecutionException {
        return topic.committed().stream().mapToLong(Long::longValue).sum();
    }

    private void await(String what, Callable<Boolean> condition) {
        Patience.await()
                .alias(what)
                .atMost(Duration.ofMinutes(3))
                .ignoreException(ExecutionException.class) // The broker does not know the group yet.
                .until(() -> {
                    group.checkAlive();
                    return condition.call();
                });
    }

    @Override
    public void close() {
        group.close();
    }
}

package dev.sluice.benchmarks.kafka;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/** A thread that polls, has the records processed, and commits. */
final class PlainLoop implements AutoCloseable {

    private static final Duration POLL_TIMEOUT = Duration.ofMillis(50);

    interface Processor {
        /** Returns once every record has been handled. */
        void process(ConsumerRecords<String, byte[]> records) throws InterruptedException, ExecutionException;
    }

    private final Thread thread;
    private volatile boolean closed;

    PlainLoop(Setup setup, Processor processor) {
        thread = new Thread(() -> run(setup, processor), "poller");
        thread.start();
    }

    /** Handles each record on the polling thread. With empty handlers, this is what the client alone costs. */
    static AutoCloseable startBare(Setup setup) {
        return new PlainLoop(
                setup, records -> records.forEach(record -> setup.handler().handle(record.value())));
    }

    private void run(Setup setup, Processor processor) {
        try (KafkaConsumer<String, byte[]> client = new KafkaConsumer<>(setup.clientProperties())) {
            client.subscribe(List.of(setup.topic()));
            long lastCommit = System.nanoTime();
            while (!closed) {
                processor.process(client.poll(POLL_TIMEOUT));
                if (System.nanoTime() - lastCommit >= setup.commitInterval().toNanos()) {
                    lastCommit = System.nanoTime();
                    client.commitAsync();
                }
            }
        } catch (InterruptedException | ExecutionException | RuntimeException thrown) {
            setup.handler().fail(thrown);
        }
    }

    @Override
    public void close() {
        closed = true;
        Uninterruptibles.joinUninterruptibly(thread);
    }
}

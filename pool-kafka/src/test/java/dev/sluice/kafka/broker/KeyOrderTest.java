package dev.sluice.kafka.broker;

import static dev.sluice.kafka.broker.Patience.awaitEqual;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.concurrent.CyclicBarrier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

@OnBroker
class KeyOrderTest {

    private static final int KEYS = 8;
    private static final int RECORDS = 400;

    @Test
    void keysOfOnePartitionRunInParallelAndEachInOrder(Topic topic) throws Exception {
        topic.create(1);
        topic.send(0, RECORDS, i -> "key-" + i % KEYS);
        CyclicBarrier allKeys = new CyclicBarrier(KEYS); // No record ends unless eight run at once.
        Handled handled = new Handled();

        topic.start(topic.consumer(Protocol.CONSUMER), record -> {
            allKeys.await();
            handled.add(record);
        });

        awaitEqual(RECORDS, handled::count);
        for (int i = 0; i < KEYS; i++) {
            String key = "key-" + i;
            assertEquals(
                    LongStream.iterate(i, offset -> offset < RECORDS, offset -> offset + KEYS)
                            .boxed()
                            .toList(),
                    handled.offsets(record -> record.key().equals(key)));
        }
    }
}

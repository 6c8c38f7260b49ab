package dev.sluice.benchmarks.kafka;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;

/** Polls a batch, groups it by key, runs the groups on a JDK pool, and waits for them all. */
final class BatchConsumer {

    private BatchConsumer() {}

    static AutoCloseable start(Setup setup) {
        ExecutorService pool = Executors.newFixedThreadPool(setup.threads());
        int groups = setup.settings().get("groups", 0);
        PlainLoop loop = new PlainLoop(setup, records -> {
            List<Future<?>> running = new ArrayList<>();
            for (List<byte[]> group : longestFirst(records, groups)) {
                running.add(pool.submit(() -> group.forEach(setup.handler()::handle)));
            }
            for (Future<?> group : Lists.reverse(running)) { // In this order, the poller is woken less often.
                group.get();
            }
        });
        return () -> {
            loop.close();
            pool.shutdown();
        };
    }

    /**
     * The batch ends with its longest group, so that one starts first.
     *
     * @param groups how many to hash the keys into, which saves hand-offs, or 0 for one to a key
     */
    private static List<List<byte[]>> longestFirst(ConsumerRecords<String, byte[]> records, int groups) {
        Map<Object, List<byte[]>> values = new HashMap<>();
        for (ConsumerRecord<String, byte[]> record : records) {
            Object group =
                    groups == 0 ? record.key() : Math.floorMod(record.key().hashCode(), groups);
            values.computeIfAbsent(group, unused -> new ArrayList<>()).add(record.value());
        }
        return values.values().stream()
                .sorted(Comparator.comparingInt(group -> -group.size()))
                .toList();
    }
}

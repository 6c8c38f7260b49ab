package dev.sluice.benchmarks.kafka;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import reactor.core.Disposable;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.kafka.receiver.KafkaReceiver;
import reactor.kafka.receiver.ReceiverOptions;

/** reactor-kafka, with keys hashed into groups. Each group runs in order, and all share one pool. */
final class ReactorConsumer {

    /** Any positive number makes commits wait for earlier records. This one is too high to pause the consumer. */
    private static final int DEFERRED_COMMITS = 1_000_000;

    private ReactorConsumer() {}

    static AutoCloseable start(Setup setup) {
        int groups = setup.settings().get("groups", setup.threads());
        int prefetch = setup.settings().get("prefetch", 256);
        int queue = setup.settings().get("queue", 256);
        ReceiverOptions<String, byte[]> options = ReceiverOptions.<String, byte[]>create(setup.clientProperties())
                .subscription(List.of(setup.topic()))
                .commitInterval(setup.commitInterval())
                .maxDeferredCommits(DEFERRED_COMMITS)
                .maxDelayRebalance(Duration.ZERO); // Or the warm-up's close waits for the records that it dropped.
        // Reactor's own schedulers tie a group to one thread, where it would wait while other threads were idle.
        Scheduler pool = Schedulers.fromExecutorService(Executors.newFixedThreadPool(setup.threads()));
        Disposable flow = KafkaReceiver.create(options)
                .receive()
                .groupBy(record -> Math.floorMod(record.key().hashCode(), groups), prefetch)
                .flatMap(
                        group -> group.publishOn(pool, queue)
                                .doOnNext(record -> {
                                    setup.handler().handle(record.value());
                                    record.receiverOffset().acknowledge();
                                })
                                .then(),
                        groups)
                .subscribe(unused -> {}, setup.handler()::fail);
        return () -> {
            flow.dispose();
            pool.dispose();
        };
    }
}

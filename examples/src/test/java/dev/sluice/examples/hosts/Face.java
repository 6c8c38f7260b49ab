package dev.sluice.examples.hosts;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import dev.sluice.SluiceQueue;
import java.util.concurrent.ThreadPoolExecutor;

/** The two ways to get a pool. */
enum Face {
    BUILDER,
    EXECUTOR;

    ThreadPoolExecutor create(int threads, int capacity) {
        return switch (this) {
            case BUILDER ->
                (ThreadPoolExecutor) Sluice.builder("host")
                        .threads(threads)
                        .queueCapacity(capacity)
                        .build();
            case EXECUTOR -> new SluiceExecutor(threads, threads, 60, SECONDS, new SluiceQueue<>(capacity));
        };
    }
}

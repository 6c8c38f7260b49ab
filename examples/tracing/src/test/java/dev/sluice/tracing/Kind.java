package dev.sluice.tracing;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import dev.sluice.SluiceQueue;
import java.util.concurrent.ArrayBlockingQueue;

/** Pools of one thread and room for one more task. */
enum Kind {
    EXECUTOR,
    EXECUTOR_ON_FOREIGN_QUEUE,
    SUBCLASS,
    BUILT,
    BUILT_ON_FOREIGN_QUEUE,
    BUILT_WITH_DECORATOR;

    SluiceExecutor create() {
        Sluice.Builder builder = Sluice.builder("traced").threads(1);
        return switch (this) {
            case EXECUTOR -> new SluiceExecutor(1, 1, 0, SECONDS, new SluiceQueue<>(1));
            case EXECUTOR_ON_FOREIGN_QUEUE -> new SluiceExecutor(1, 1, 0, SECONDS, new ArrayBlockingQueue<>(1));
            case SUBCLASS -> new SluiceExecutor(1, 1, 0, SECONDS, new SluiceQueue<>(1)) {};
            case BUILT -> (SluiceExecutor) builder.queueCapacity(1).build();
            case BUILT_ON_FOREIGN_QUEUE ->
                (SluiceExecutor) builder.queue(new ArrayBlockingQueue<>(1)).build();
            case BUILT_WITH_DECORATOR ->
                (SluiceExecutor) builder.queueCapacity(1)
                        .decorator(task -> () -> task.run())
                        .build();
        };
    }
}

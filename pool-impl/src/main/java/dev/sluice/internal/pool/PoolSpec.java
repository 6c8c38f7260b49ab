package dev.sluice.internal.pool;

import dev.sluice.api.PoolConfig;
import dev.sluice.api.TaskDecorator;
import dev.sluice.internal.queue.BlockingSegmentedQueue;
import dev.sluice.internal.util.Platform;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * All that a {@link PoolCore} is made from.
 *
 * @param builtInQueue the inside of {@code queue}, if that is a {@code SluiceQueue} that this pool has claimed
 * @param alarmThreadFactory makes the threads that keep time
 * @param threadPerTask whether each task gets a new thread, as suits virtual threads
 * @param jdkRules whether to follow {@code ThreadPoolExecutor} where a builder's pool is stricter
 */
public record PoolSpec(
        String name,
        PoolConfig config,
        BlockingQueue<Runnable> queue,
        @Nullable BlockingSegmentedQueue<Runnable> builtInQueue,
        ThreadFactory threadFactory,
        ThreadFactory alarmThreadFactory,
        @Nullable TaskDecorator decorator,
        boolean spinning,
        boolean threadPerTask,
        boolean jdkRules,
        Platform platform) {}

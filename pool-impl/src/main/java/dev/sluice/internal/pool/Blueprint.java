package dev.sluice.internal.pool;

import dev.sluice.api.PoolConfig;
import dev.sluice.api.TaskDecorator;
import dev.sluice.internal.queue.Channel;
import dev.sluice.internal.wait.Platform;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * All that a {@link Manager} is made from.
 *
 * @param channel the inside of {@code queue} if that is a {@code SluiceQueue} that this pool has claimed
 * @param clockFactory makes the threads that keep time
 * @param virtual whether the workers are virtual threads, which come in thousands and are cheap to wake
 * @param jdkRules whether to follow {@code ThreadPoolExecutor} where a builder's pool is stricter
 */
public record Blueprint(
        String name,
        PoolConfig config,
        BlockingQueue<Runnable> queue,
        @Nullable Channel<Runnable> channel,
        ThreadFactory threadFactory,
        ThreadFactory clockFactory,
        @Nullable TaskDecorator decorator,
        boolean spinning,
        boolean virtual,
        boolean jdkRules,
        Platform platform) {}

package dev.sluice.internal.submit;

import dev.sluice.api.TaskDecorator;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.executor.PoolSignals;
import dev.sluice.internal.time.AlarmScheduler;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * How one pool treats the tasks that are submitted to it or to its child executors.
 *
 * @param deadlineAlarms makes the scheduler of deadlines on first use
 * @param executor what a JDK reject handler is given as the executor
 * @param jdkRules whether to follow {@code ThreadPoolExecutor} where a builder's pool is stricter
 * @param onThrownAsFull is told when a submit is about to throw because its target is full
 */
public record SubmitRules(
        @Nullable TaskDecorator decorator,
        Supplier<AlarmScheduler> deadlineAlarms,
        ThreadPoolExecutor executor,
        boolean jdkRules,
        PoolSignals signals,
        Consumer<ExecutorContext> onThrownAsFull) {}

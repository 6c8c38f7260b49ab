package dev.sluice.metrics;

import dev.sluice.api.TaskDecorator;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ThreadLocalAccessor;
import io.micrometer.context.integration.Slf4jThreadLocalAccessor;
import java.util.Iterator;

/**
 * Decorators that carry a submitter's context to the thread that runs its task, and put back what that thread had.
 * They need {@code io.micrometer:context-propagation}, which is an optional dependency.
 *
 * <pre>{@code
 * Sluice.builder("orders").decorator(TaskContext.mdc()).decorator(TaskContext.registered()).build();
 * }</pre>
 */
public final class TaskContext {

    private TaskContext() {}

    /** Carries all that is in Micrometer's global {@code ContextRegistry}, which includes the current observation. */
    public static TaskDecorator registered() {
        return carrying(ContextRegistry.getInstance());
    }

    /** Carries SLF4J's MDC. Add it first, so that a tracer can then put its own keys in. */
    public static TaskDecorator mdc() {
        return carrying(new ContextRegistry().registerThreadLocalAccessor(new Slf4jThreadLocalAccessor()));
    }

    /** Micrometer's own {@code ContextSnapshot} does the same, but fills two hash maps for each task. */
    private static TaskDecorator carrying(ContextRegistry registry) {
        return task -> carryAll(registry.getThreadLocalAccessors().iterator(), task);
    }

    /** The first value is outermost, so it is set first and restored last. */
    private static Runnable carryAll(Iterator<ThreadLocalAccessor<?>> accessors, Runnable task) {
        return accessors.hasNext() ? carry(accessors.next(), carryAll(accessors, task)) : task;
    }

    private static <V> Runnable carry(ThreadLocalAccessor<V> accessor, Runnable task) {
        V submitters = accessor.getValue();
        return () -> {
            V previous = accessor.getValue();
            if (submitters == null) {
                accessor.setValue(); // Or the task would see what an earlier one left on its thread.
            } else {
                accessor.setValue(submitters);
            }
            try {
                task.run();
            } finally {
                if (previous == null) {
                    accessor.restore();
                } else {
                    accessor.restore(previous);
                }
            }
        };
    }
}

package dev.sluice.metrics;

import dev.sluice.api.TaskDecorator;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.context.integration.Slf4jThreadLocalAccessor;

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

    private static TaskDecorator carrying(ContextRegistry registry) {
        // What the submitter lacks is cleared, or a task would see what an earlier one left on its thread.
        ContextSnapshotFactory snapshots = ContextSnapshotFactory.builder()
                .contextRegistry(registry)
                .clearMissing(true)
                .build();
        return task -> snapshots.captureAll().wrap(task);
    }
}

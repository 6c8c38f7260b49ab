package dev.sluice.internal.submit;

import dev.sluice.internal.executor.AdmissionResult;
import dev.sluice.internal.executor.SubmitTarget;
import org.jspecify.annotations.Nullable;

/** A task that needs to know when a reject handler has it, and that does any wait for room itself. */
public interface RejectionAware {

    /** Only this target's rejections count, and not those of an executor that a handler forwards the task to. */
    SubmitTarget target();

    /** Called with true before the handler is, and with false if that gets the task admitted after all. */
    void setRejected(boolean rejected);

    /** In place of {@link SubmitTarget#awaitRoom}. */
    @Nullable
    AdmissionResult awaitRoom(long nanos) throws InterruptedException;
}

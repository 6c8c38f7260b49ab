package dev.sluice.internal.executor;

/** The place that a running task keeps in its executor after it has left its thread. No method throws. */
public interface DetachedPlace extends EndingRecorder {

    /** Called on the task's worker, which then records no ending for it. */
    void hold();

    boolean isStopping();

    /** Called on the thread that is about to end the task. */
    void beforeFinish();

    /** Called after {@link #recordEnding}, once the task's future has completed. */
    void release();
}

package dev.sluice.internal.task;

/** Observes the rest of a {@link ComposedTask}'s run, after the worker that began it has gone on to other tasks. */
public interface DetachedRun extends EndObserver {

    /** Takes the task over from its worker, on that worker's thread. It never throws. */
    void begin();

    /** Whether the task's executor has been stopped. */
    boolean isStopping();

    /** Lets the next task have this one's place, after its future has completed. It never throws. */
    void end();
}

package dev.sluice.stress.faults;

import org.jspecify.annotations.Nullable;

/** The cause of errors in one episode. Between {@link #begin} and {@link #end} its methods need no memory to work. */
interface Fault {

    /** No fault at all. */
    Fault NONE = () -> false;

    /** Whether it has caused an error. A race may lead an episode past the place where it was to. */
    boolean struck();

    /** Whether the script is to be a task of its own pool. */
    default boolean scriptRunsInTask() {
        return false;
    }

    /** Called once the pool is built. */
    default void begin(Fixture fixture) {}

    /** Takes the step at this index of the script. */
    default void take(int index, Step step, Fixture fixture) throws Exception {
        step.take(fixture);
    }

    /** Called about once a millisecond, on a thread that the pool cannot hold up. */
    default void tick() {}

    /** Returns once the cause is gone for good. */
    default void end() {}

    /** One of the errors that it caused, if that would say where. */
    default @Nullable Throwable sampleError() {
        return null;
    }
}

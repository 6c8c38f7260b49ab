package dev.sluice.api;

/**
 * Hears what a pool does. Methods are called on the thread where the event happens, often many at once, so they should
 * be quick and thread-safe. Whatever they throw is logged and otherwise ignored.
 *
 * <p>A {@code task} is the {@code Runnable}, {@code Callable} or {@code Supplier} as it was submitted. Its events come
 * before its future completes.
 */
public interface PoolListener {

    /** Stands for the wait of a task whose enqueue time is not known. */
    long UNKNOWN_WAIT = -1;

    /**
     * Whether to call {@link #taskStarted} and {@link #taskFinished}. A pool reads the clock for its tasks only while
     * some listener says true. Asked once, when the listener is added.
     */
    default boolean timesTasks() {
        return false;
    }

    /**
     * A task is about to run on this thread.
     *
     * @param waitedNanos the time since it was accepted; or {@link #UNKNOWN_WAIT} if it was queued before timing began,
     *     or is a plain {@code Runnable} on a queue other than {@code SluiceQueue}
     */
    default void taskStarted(Object task, long waitedNanos) {}

    /** A task has returned or thrown, on this thread. */
    default void taskFinished(Object task, long ranNanos) {}

    /** A task has failed, whether or not anybody reads its future. */
    default void taskFailed(Object task, Throwable failure) {}

    /** The pool could not take a task. The reject handler, if it is consulted, comes next. */
    default void taskRejected(Object task, RejectReason reason) {}

    /** A key of a {@link KeyedExecutor} has halted, and runs nothing until it is resumed or retried. */
    default void keyHalted(Object key) {}

    /** This thread has joined the pool. */
    default void threadStarted(Thread thread) {}

    /** This thread has left the pool. */
    default void threadRetired(Thread thread) {}

    /** The pool's watchdog has found trouble. Called on a thread of its own. */
    default void troubleFound(Trouble trouble) {}

    /** The pool has moved to {@code state}. {@code TERMINATED} is heard before {@code awaitTermination} returns. */
    default void stateChanged(PoolState state) {}
}

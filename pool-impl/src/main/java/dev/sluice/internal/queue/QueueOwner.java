package dev.sluice.internal.queue;

/** The pool, if any, that a queue serves. */
public interface QueueOwner {

    QueueOwner NONE = new QueueOwner() {};

    /** The {@linkplain ConsumerCredits credits} of its workers. Each counts its own, so that they share no counter. */
    default long credits() {
        return 0;
    }

    /** Whether a consumer that stays idle for long may retire. That is assumed of a queue that serves no pool. */
    default boolean hasSurplusWorkers() {
        return true;
    }

    /** Whether it has room of its own, in a thread that it may still start. */
    default boolean hasRoom() {
        return false;
    }

    /** Whether {@code element} is a token, which only the workers may see or take. */
    default boolean hides(Object element) {
        return false;
    }

    /** About how many tokens there are. */
    default int hidden() {
        return 0;
    }

    /** A hidden element was taken out to reach one behind it, and there is no memory to put it back. */
    default void onHiddenLost(Object hidden) {}

    /** Somebody other than its workers has taken an element out. */
    default void elementTaken() {}

    /** Users' code is taking {@code element} out, through the public queue. */
    default void onRemovalByUser(Object element) {}
}

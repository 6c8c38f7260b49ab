package dev.sluice.internal.queue;

/** The pool, if any, that a queue serves. */
public interface QueueOwner {

    QueueOwner NONE = new QueueOwner() {};

    /** The {@link ConsumerCredits} turns of its workers, who count their own so that they share no counter. */
    default long credits() {
        return 0;
    }

    /** Whether it has room of its own, in a thread that it may still start. */
    default boolean hasRoom() {
        return false;
    }

    /** Whether {@code element} is the pool's own affair, which others are not to see or take. */
    default boolean hides(Object element) {
        return false;
    }

    /** About how many elements it hides. */
    default int hidden() {
        return 0;
    }

    /** A hidden element has been taken out on the way to another, and there is no memory to put it back. */
    default void dropped(Object hidden) {}

    /** Somebody other than its workers has taken an element out. */
    default void elementTaken() {}
}

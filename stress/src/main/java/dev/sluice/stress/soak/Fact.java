package dev.sluice.stress.soak;

import java.util.EnumSet;
import java.util.Set;

/** Something that was seen to happen to one task, by the task itself or by its caller, and never by asking the pool. */
enum Fact {
    // Endings. A task has at most one; with none, it was discarded or cancelled before it started.
    /** The pool ran it, or got as far as the decorator or hook that stopped it. */
    RAN,
    FORWARDED,
    HANDED_BACK,
    REJECTED,
    REMOVED,
    /** Its decorator threw on the submitting thread. */
    UNDECORATED,

    /** An ending, or {@link #HEARD}, was noted a second time. */
    TWICE,
    IN_CALLER,
    THREW,
    /** It found its worker interrupted while the pool was not stopping. */
    INTERRUPTED,
    /** It had been accepted, and had not run, when {@code awaitIdle} returned true. */
    UNRUN_WHEN_IDLE,

    /** It has a future of a {@code Pool}'s making. */
    POOL_FUTURE,
    /** It has the {@code FutureTask} of a {@code SluiceExecutor}. */
    JDK_FUTURE,
    /** It has a future that the pool sees only as a plain task. */
    FOREIGN_FUTURE,
    /** It went to {@code invokeAll} or {@code invokeAny}, which may cancel it or never submit it. */
    IN_BATCH,
    BATCH_REJECTED,

    /** It was forked in a group, or is a periodic task or one of its runs. These are {@link #IN_BATCH} too. */
    FORKED,
    PERIODIC,
    /** It is a timer, or its key may halt, so it may wait in a pool that is idle. */
    MAY_WAIT,
    QUEUE_LIMITED,
    RUN_LIMITED,
    /** The filter of {@code cancelQueued} chose it. */
    SWEPT,

    CANCEL_ASKED,
    INTERRUPT_ASKED,
    CANCEL_WON,
    LISTENED_TO,
    HEARD,
    GAVE_VALUE,
    GAVE_FAILURE,
    GAVE_EXPIRY,
    GAVE_OVERRUN,
    GAVE_CANCELLATION;

    static final int ENDINGS = TWICE.bit() - 1;

    int bit() {
        return 1 << ordinal();
    }

    static Set<Fact> decode(int bits) {
        Set<Fact> facts = EnumSet.allOf(Fact.class);
        facts.removeIf(fact -> (bits & fact.bit()) == 0);
        return facts;
    }
}

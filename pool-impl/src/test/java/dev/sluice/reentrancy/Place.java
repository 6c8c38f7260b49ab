package dev.sluice.reentrancy;

import com.google.common.collect.ImmutableSet;

/**
 * One place where a pool calls users' code.
 *
 * @param setUp opens the trial's pool and has it call {@link Trial#act} from that place
 */
record Place(String name, SetUp setUp, ImmutableSet<Trait> traits) {

    interface SetUp {
        void run(Trial trial) throws Exception;
    }

    /** What sets a place apart from the rule that it may do anything, and holds up only its own thread. */
    enum Trait {
        /** It runs on one of the pool's threads or in its shutdown, so the pool's {@code close()} must not wait. */
        CALLBACK,
        /** A thread factory. As in the JDK's pool, the thread counts already, so termination waits for it. */
        MAKES_THREAD,
        /** It is making the thread that fires timers, or has been called by that thread. */
        HOLDS_TIMERS,
        /** It is making the thread that fires deadlines. */
        HOLDS_DEADLINES,
        /** Termination waits for it by contract, even on a thread that is not the pool's. */
        HOLDS_TERMINATION,
        /** It is under the lock of one of the JDK's queues, which stops while it blocks and breaks if re-entered. */
        INSIDE_JDK_QUEUE
    }

    boolean is(Trait trait) {
        return traits.contains(trait);
    }
}

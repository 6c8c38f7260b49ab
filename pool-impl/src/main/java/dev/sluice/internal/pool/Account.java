package dev.sluice.internal.pool;

import dev.sluice.api.Ending;

/** Whom a task is run for: who hears of it, and who counts it. */
public interface Account {

    Desk desk();

    /** Called once, after the task's body and before its future completes. A layer's ledger has the ending by then. */
    void count(Ending ending);

    /** Says, after {@link #count}, that users' code is about to run on this thread. */
    default void callbacksFollow() {}
}

package dev.sluice.dropin;

/** One step of a random sequence. The number picks a task, a size or a policy, as the verb needs. */
record Call(Verb verb, int number) {

    enum Verb {
        EXECUTE(30),
        SUBMIT(30),
        RELEASE(30),
        CANCEL(8),
        INTERRUPT(6),
        REMOVE(6),
        PURGE(4),
        POLL_QUEUE(2),
        SET_CORE(10),
        SET_MAX(10),
        SET_KEEP_ALIVE(2),
        SET_CORE_TIME_OUT(2),
        SET_POLICY(10),
        PRESTART(3),
        PRESTART_ALL(2),
        SHUTDOWN(1),
        SHUTDOWN_NOW(1);

        /** Shutdowns are rare, so that most calls meet a running pool. */
        final int weight;

        Verb(int weight) {
            this.weight = weight;
        }
    }
}

package dev.sluice.dropin;

/** One step of a random sequence on a scheduled pool. The number picks a delay or a task, as the verb needs. */
record TimerCall(Verb verb, int number) {

    enum Verb {
        EXECUTE(20),
        SUBMIT(10),
        SCHEDULE(25),
        SCHEDULE_FOR_TOMORROW(3),
        FIXED_RATE(4),
        FIXED_DELAY(4),
        CANCEL(6),
        LET_TIME_PASS(8),
        RELEASE(20);

        /** More tasks come than are released, so that a backlog builds up. */
        final int weight;

        Verb(int weight) {
            this.weight = weight;
        }

        boolean isPeriodic() {
            return this == FIXED_RATE || this == FIXED_DELAY;
        }
    }

    @Override
    public String toString() {
        return verb + " " + number;
    }
}

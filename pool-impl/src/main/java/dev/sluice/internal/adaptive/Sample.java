package dev.sluice.internal.adaptive;

/**
 * What an executor did between two readings of its {@link Load}.
 *
 * @param timeOfDay when it ended, in nanoseconds since the epoch
 * @param waiting whether some task needs only a thread in order to start
 * @param rejected whether some task has found no room
 */
record Sample(
        long timeOfDay, long nanos, int running, long succeeded, long finished, boolean waiting, boolean rejected) {

    static Sample between(Load before, Load after, boolean rejected, long timeOfDay, long nanos) {
        return new Sample(
                timeOfDay,
                nanos,
                after.running(),
                Math.max(0, after.succeeded() - before.succeeded()),
                Math.max(0, after.finished() - before.finished()),
                after.waiting(),
                rejected);
    }

    boolean backlogged() {
        return waiting || rejected;
    }

    /** Whether more tasks would have run but for {@code limit}. Some threads are always between two tasks. */
    boolean isHeldBackBy(int limit) {
        return backlogged() && running >= limit * 3L / 4;
    }
}

package dev.sluice.internal.pool;

import dev.sluice.internal.queue.Arrival;

/**
 * A task that was on a worker when somebody looked.
 *
 * @param account whom it runs for
 * @param serial which of that thread's tasks it is
 * @param startedAt when it started, or {@link Arrival#UNKNOWN} if tasks are not being timed
 */
public record Running(Thread thread, Runnable task, Account account, long serial, long startedAt) {

    public Desk desk() {
        return account.desk();
    }
}

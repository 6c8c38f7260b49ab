package dev.sluice;

import dev.sluice.internal.task.QueuedTasks;
import java.util.List;
import java.util.function.Supplier;

/** The wait in {@code close()}. */
final class Closing {

    interface Termination {
        boolean await(long nanos) throws InterruptedException;
    }

    private Closing() {}

    /** Waits for the end. An interrupt stops the tasks and cancels the queued futures; the flag is kept. */
    static void await(Termination termination, Supplier<List<Runnable>> shutdownNow) {
        boolean interrupted = false;
        boolean over = false;
        while (!over) {
            try {
                over = termination.await(Long.MAX_VALUE);
            } catch (InterruptedException e) {
                interrupted = true;
                shutdownNow.get().forEach(QueuedTasks::cancel);
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}

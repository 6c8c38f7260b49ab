package dev.sluice.support;

import static dev.sluice.support.Fixture.eventually;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.sluice.api.TaskGroup;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** A call that is blocked, on a thread of its own. */
public record Waiting(Thread thread, Future<?> result) {

    /** Starts {@code call}, and returns once it has parked. */
    public static Waiting in(TaskGroup.Task call) {
        FutureTask<Boolean> result = new FutureTask<>(() -> {
            call.run();
            return true;
        });
        Thread thread = new Thread(result, "waiting");
        thread.setDaemon(true);
        thread.start();
        eventually().until(() -> result.isDone() || thread.getState() == Thread.State.WAITING);
        assertFalse(result.isDone(), "the call did not wait");
        return new Waiting(thread, result);
    }

    public Throwable thrown() {
        return assertThrows(ExecutionException.class, result::get).getCause();
    }
}

package dev.sluice.internal.pool;

import dev.sluice.internal.wait.Platform;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Interrupts a worker that is blocked in a foreign queue, and never one that is running a task. */
final class Doorbell {

    private static final Object RINGING = new Object();

    /** The worker's thread while it may be interrupted, {@link #RINGING} while that is being done, or null. */
    private final AtomicReference<@Nullable Object> state = new AtomicReference<>();

    private volatile long visits;

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the worker writes it.
    void connect() {
        visits++;
        state.set(Thread.currentThread());
    }

    /** On return, any interrupt from {@link #ring} has landed, so the worker can clear it. */
    void disconnect(Platform platform) {
        if (!state.compareAndSet(Thread.currentThread(), null)) {
            while (state.get() == RINGING) {
                platform.giveWay();
            }
        }
    }

    void ring() {
        if (state.get() instanceof Thread thread && state.compareAndSet(thread, RINGING)) {
            try {
                thread.interrupt();
            } finally {
                state.set(null);
            }
        }
    }

    /** How often the worker has come to wait, each time with empty hands. */
    long visits() {
        return visits;
    }
}

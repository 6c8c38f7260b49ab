package dev.sluice.internal.pool;

import dev.sluice.internal.wait.Platform;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Interrupts a worker while it is in one place, such as a foreign queue or a lane, and never once it has left. */
final class Doorbell {

    private static final Object RINGING = new Object();

    /** The place that the worker is in, {@link #RINGING} while it is being interrupted, or null. */
    private final AtomicReference<@Nullable Object> state = new AtomicReference<>();

    private final Platform platform;
    private volatile long visits;

    Doorbell(Platform platform) {
        this.platform = platform;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the worker writes it.
    void connect(Object place) {
        visits++;
        state.set(place);
    }

    /** On return, any interrupt from {@link #ring} has landed, so the worker can clear it. */
    void disconnect(Object place) {
        while (!state.compareAndSet(place, null)) {
            platform.giveWay();
        }
    }

    void ring(Object place, Thread thread) {
        if (state.get() == place && state.compareAndSet(place, RINGING)) {
            try {
                thread.interrupt();
            } finally {
                state.set(place);
            }
        }
    }

    /** How often the worker has come to wait, each time with empty hands. */
    long visits() {
        return visits;
    }
}

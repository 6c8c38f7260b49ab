package dev.sluice.internal.worker;

import dev.sluice.internal.cancel.CancelScope;
import dev.sluice.internal.util.Platform;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Lets other threads interrupt a worker while it is in a <em>scope</em>, and never once it has left. A scope is any
 * object: a queue that the worker blocks in, or a child executor whose tasks it runs.
 */
public final class InterruptGuard {

    private static final Object INTERRUPTING = new Object();

    /** The scope that the worker is in, {@link #INTERRUPTING} while another thread interrupts it, or null. */
    private final AtomicReference<@Nullable Object> state = new AtomicReference<>();

    private final Platform platform;
    private volatile long entries;

    /** The worker's own copy of its scope, which an interrupter does not hide. */
    private @Nullable Object scope;

    InterruptGuard(Platform platform) {
        this.platform = platform;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the worker writes it.
    public void enter(Object entered) {
        entries++;
        scope = entered;
        state.set(entered);
    }

    /** Waits for an interrupt that is under way, so that on return the worker can clear the flag for good. */
    public void exit() {
        while (!state.compareAndSet(scope, null)) {
            platform.yieldNow();
        }
        scope = null;
    }

    /** Only for the worker's own thread. */
    public @Nullable Object scope() {
        return scope;
    }

    /** How often the worker has entered a scope. */
    public long entries() {
        return entries;
    }

    void interruptIfIn(Object wanted, Thread thread) {
        if (state.get() == wanted && state.compareAndSet(wanted, INTERRUPTING)) {
            try {
                CancelScope.interrupt(thread, null);
            } finally {
                state.set(wanted);
            }
        }
    }
}

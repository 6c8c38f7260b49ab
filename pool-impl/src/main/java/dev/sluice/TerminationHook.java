package dev.sluice;

import dev.sluice.api.Monitored;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolState;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/** Runs an action once, when an executor terminates; at once if it has already. */
final class TerminationHook implements PoolListener {

    private final AtomicBoolean done = new AtomicBoolean();
    private final Runnable action;

    private TerminationHook(Runnable action) {
        this.action = action;
    }

    /** {@code hasEnded} is true from before the executor tells its listeners. */
    static void install(Monitored executor, BooleanSupplier hasEnded, Runnable action) {
        TerminationHook hook = new TerminationHook(action);
        executor.addListener(hook);
        if (hasEnded.getAsBoolean()) { // The listeners may have been told just before.
            hook.stateChanged(PoolState.TERMINATED);
        }
    }

    @Override
    public void stateChanged(PoolState state) {
        if (state == PoolState.TERMINATED && !done.getAndSet(true)) {
            action.run();
        }
    }
}

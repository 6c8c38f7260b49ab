package dev.sluice;

import dev.sluice.api.Pool;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolState;
import java.util.concurrent.atomic.AtomicBoolean;

/** Runs an action once, when a pool terminates; at once if it has already. */
final class AtTermination {

    private AtTermination() {}

    static void run(Pool pool, Runnable action) {
        AtomicBoolean done = new AtomicBoolean();
        PoolListener listener = new PoolListener() {
            @Override
            public void stateChanged(PoolState state) {
                if (state == PoolState.TERMINATED && !done.getAndSet(true)) {
                    action.run();
                }
            }
        };
        pool.addListener(listener);
        if (((SluiceExecutor) pool).core.hasEnded()) { // The listeners may have been told just before.
            listener.stateChanged(PoolState.TERMINATED);
        }
    }
}

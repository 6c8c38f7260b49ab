package dev.sluice.internal.pool;

import com.google.common.base.Suppliers;
import dev.sluice.internal.wait.Platform;
import dev.sluice.internal.wait.Waiters;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Keeps workers from starting tasks. The bit is in the {@link Control} word, where they look for news anyway. */
public final class Pause {

    private final Manager manager;
    private final Supplier<Waiters> gate;
    private volatile boolean everPaused;

    Pause(Manager manager) {
        this.manager = manager;
        gate = Suppliers.memoize(() -> Waiters.plain(manager.platform()));
    }

    public void set(boolean paused) {
        everPaused = true; // Before the bit, so that whoever finds this false has nobody to wake.
        if (manager.control().setPaused(paused)) {
            manager.announceChange();
        }
    }

    public boolean isOn() {
        return Control.isPaused(manager.control().get());
    }

    /** Waits until {@code over} holds, which only a change to the control word may bring about. */
    void await(BooleanSupplier over) {
        try {
            gate.get().await(() -> over.getAsBoolean() ? true : null, Platform.FOREVER);
        } catch (InterruptedException e) {
            // The worker reads the pool's state next, which says whether it was meant.
        }
    }

    void wakeWorkers() {
        if (everPaused) {
            gate.get().signalAll();
        }
    }
}

package dev.sluice.internal.pool;

import static java.util.Objects.requireNonNull;

import dev.sluice.internal.wait.Headroom;
import dev.sluice.internal.wait.Waiters;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Keeps workers from starting tasks. The bit is in the {@link Control} word, where they look for news anyway. */
public final class Pause {

    private final Manager manager;

    /** Made by the first pause, since most pools never have one. */
    private final AtomicReference<@Nullable Waiters> gate = new AtomicReference<>();

    Pause(Manager manager) {
        this.manager = manager;
    }

    public void set(boolean paused) {
        Headroom.check();
        if (gate.get() == null) { // Before the bit, so that whoever finds no gate has nobody to wake.
            gate.compareAndSet(null, Waiters.plain(manager.platform()));
        }
        if (manager.control().setPaused(paused)) {
            manager.announceChange();
        }
    }

    public boolean isOn() {
        return Control.isPaused(manager.control().get());
    }

    /**
     * Waits until {@code over} holds, which only a change to the control word may bring about. An interrupt is kept,
     * since it may be a {@code shutdownNow}'s, for a task that the worker has in hand.
     */
    void await(BooleanSupplier over) {
        if (!over.getAsBoolean()) { // A volatile read, so that the gate is not read ahead of a caller's opaque one.
            requireNonNull(gate.get()).awaitUninterruptibly(over);
        }
    }

    void wakeWorkers() {
        Waiters resting = gate.get();
        if (resting != null) {
            resting.signalAll();
        }
    }
}

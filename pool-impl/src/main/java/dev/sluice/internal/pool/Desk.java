package dev.sluice.internal.pool;

import dev.sluice.api.Deadlines;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectReason;
import dev.sluice.internal.queue.Arrival;
import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.wait.Log;
import dev.sluice.internal.wait.Log.Message;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The name, settings and books of a pool or of one of its layers. What a layer books, its pool books too. */
public final class Desk implements Account {

    private record Derived(PoolConfig from, PoolConfig config) {}

    private static final long QUIET_AFTER_UNOBSERVED = 60_000_000_000L;

    private static final Message UNOBSERVED = new Message(
            "a task failed without running, and nobody is waiting for its future. This is logged at most once a minute.");

    private final Manager manager;
    private final String name;
    private final boolean decorates;
    private final Ledger ledger;
    private final Listeners listeners;
    private final @Nullable UnaryOperator<PoolConfig> overlay;

    private final AtomicLong lastUnobserved = new AtomicLong(Arrival.UNKNOWN);

    /** Raced on freely: it is immutable, and can always be made again. */
    private @Nullable Derived derived;

    Desk(Manager manager) {
        this.manager = manager;
        decorates = manager.decorator() != null;
        name = manager.name();
        ledger = manager.ledger();
        listeners = manager.listeners();
        overlay = null;
    }

    /** A layer's desk, whose settings are {@code overlay} applied to whatever the pool's are at the time. */
    public Desk(Manager manager, String name, UnaryOperator<PoolConfig> overlay) {
        this.manager = manager;
        decorates = manager.decorator() != null;
        this.name = name;
        this.overlay = overlay;
        ledger = new Ledger(manager.ledger());
        listeners = new Listeners(name, manager.listeners(), timing -> {});
        PoolConfig ofPool = manager.config();
        derived = new Derived(ofPool, overlay.apply(ofPool));
    }

    @SuppressWarnings("ReferenceEquality")
    public PoolConfig config() {
        PoolConfig ofPool = manager.config();
        if (overlay == null) {
            return ofPool;
        }
        Derived known = derived;
        if (known == null || known.from != ofPool) {
            try {
                known = new Derived(ofPool, overlay.apply(ofPool));
                derived = known;
            } catch (Error noMemory) {
                // Signals read the settings, and must not fail. Recovery repeats them with the new ones.
                if (known == null) {
                    throw noMemory;
                }
                manager.recovery().request();
            }
        }
        return known.config;
    }

    /** Whether a task that is no future has to be decorated or limited. */
    boolean wrapsPlainTasks() {
        Deadlines deadlines = config().deadlines();
        return decorates || (!deadlines.isNone() && deadlines.run().isPresent());
    }

    public Manager manager() {
        return manager;
    }

    public String name() {
        return name;
    }

    public Ledger ledger() {
        return ledger;
    }

    @Override
    public Desk desk() {
        return this;
    }

    public Listeners listeners() {
        return listeners;
    }

    @Override
    public void count(Ending ending) {
        ledger.count(ending, 1);
    }

    /** Has {@code ender} end a task that has been taken out, and counts it: as cancelled, if that throws. */
    public void end(Runnable task, Function<Runnable, Ending> ender) {
        Ending ending = Ending.CANCELLED;
        try {
            ending = ender.apply(task);
        } finally {
            count(ending);
        }
    }

    /** Logs that a task has failed without running, if nobody is waiting to hear. Some callers never read a future. */
    void logUnobserved(TaskFuture<?> future, Throwable cause) {
        if (isWorthLogging(future)) {
            Log.warn(name, UNOBSERVED, cause);
        }
    }

    /** The same from a thread of its own, since the caller may be the deadline thread, and a log handler may block. */
    void logUnobservedAside(TaskFuture<?> future, Throwable cause) {
        try {
            if (isWorthLogging(future)) {
                Thread logger = manager.platform().newDaemon(() -> Log.warn(name, UNOBSERVED, cause));
                logger.setName(name + "-log");
                logger.start();
            }
        } catch (RuntimeException | Error noThread) {
            // The future has the failure.
        }
    }

    private boolean isWorthLogging(TaskFuture<?> future) {
        long last = lastUnobserved.get();
        long now = Arrival.stamp(manager.platform().nanoTime());
        return !future.isObserved()
                && (last == Arrival.UNKNOWN || now - last >= QUIET_AFTER_UNOBSERVED)
                && lastUnobserved.compareAndSet(last, now);
    }

    /** Books a refusal that no handler is asked about. */
    public void decline(Object task, RejectReason reason) {
        ledger.countDeclined(reason);
        listeners.taskRejected(task, reason);
    }

    /** The arrival of a task that goes straight to a thread. */
    public long stampNow() {
        return listeners.isTiming() ? Arrival.stamp(manager.platform().nanoTime()) : Arrival.UNKNOWN;
    }
}

package dev.sluice.internal.workqueue;

import dev.sluice.internal.queue.IndexedElement;
import dev.sluice.internal.queue.VirtualTime;
import dev.sluice.internal.worker.WorkerHandle;

/**
 * Tasks that wait outside the pool's queue, such as a lane's. This is all that the engine knows of them.
 *
 * <p>A source asks for a worker by putting itself in the queue, as a <em>token</em>: see {@link TokenQueue}. The worker
 * that takes the token calls {@link #drain}. This is a class because a worker tests every element with
 * {@code instanceof}, which on Java 17 is slow to fail for an interface.
 */
public abstract class WorkSource extends IndexedElement implements Runnable {

    /** Guarded by the lock of {@link TokenOrder}. */
    @SuppressWarnings("this-escape") // It is only stored.
    final VirtualTime.Account<WorkSource> account = new VirtualTime.Account<>(this);

    /** Whether {@link TokenOrder} has listed this. Written under its lock. */
    volatile boolean listed;

    /** The token has been taken by the calling worker. Runs tasks on it, for as long as this source sees fit. */
    public abstract void drain(WorkerHandle worker);

    /** The token has left the queue, and no worker has it. */
    protected abstract void onTokenRemoved();

    /** Queues the token again, for a worker that has taken it but drains another source. */
    public abstract void requeueToken();

    /** Starts a drain without the token, if there is a task that could run. The caller must then {@link #drainJoined}. */
    protected abstract boolean tryJoin();

    public abstract void drainJoined(WorkerHandle worker);

    /** Whether the token should be taken ahead of the first task in the queue. */
    protected abstract boolean isOverdue();

    @Override
    public final void run() {
        throw new IllegalStateException("only a worker takes a token, and getQueue() does not show it");
    }
}

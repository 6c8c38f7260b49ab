package dev.sluice.internal.pool;

import dev.sluice.api.Deadlines;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.internal.queue.Ticket;
import org.jspecify.annotations.Nullable;

/** A pool's own queue, as a place to submit to. {@link Admission} makes the decisions. */
final class OwnQueue implements Venue {

    private final Manager manager;
    private final Desk desk;
    private final Admission admission;
    private final WorkQueue queue;

    OwnQueue(Manager manager) {
        this.manager = manager;
        desk = new Desk(manager);
        admission = manager.admission();
        queue = manager.queue();
    }

    @Override
    public Desk desk() {
        return desk;
    }

    @Override
    public Verdict admit(Runnable task) {
        return admission.admit(task);
    }

    @Override
    public Verdict admitNew(Runnable task) {
        return admission.admitNew(task);
    }

    @Override
    public @Nullable Verdict knownRefusal() {
        return admission.knownRefusal();
    }

    @Override
    public @Nullable Verdict awaitRoom(Runnable task, long nanos) throws InterruptedException {
        return queue.awaitRoom(task, nanos);
    }

    @Override
    public Deadlines deadlines() {
        return manager.config().deadlines();
    }

    @Override
    public @Nullable Runnable oldest() {
        return queue.asBlockingQueue().peek();
    }

    @Override
    public int queued(PoolConfig config, boolean full) {
        // A full queue held its capacity when the pool decided, whatever the workers have taken since.
        int size = queue.asBlockingQueue().size();
        return full && config.queueCapacity() != PoolConfig.UNBOUNDED
                ? Math.max(size - queue.handedOver(size), config.queueCapacity())
                : size;
    }

    @Override
    public boolean remove(Runnable task, Ending ending) {
        return countIf(queue.remove(task), ending);
    }

    @Override
    public boolean evict(Runnable oldest) {
        return countIf(queue.removeIfFirst(oldest), Ending.DISCARDED);
    }

    private boolean countIf(boolean removed, Ending ending) {
        if (removed) {
            desk.count(ending);
            manager.capacityFreed();
        }
        return removed;
    }

    @Override
    public long queuedBehind(Ticket future) {
        return queue.queuedBehind(future);
    }
}

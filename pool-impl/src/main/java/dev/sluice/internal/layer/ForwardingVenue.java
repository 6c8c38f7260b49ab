package dev.sluice.internal.layer;

import dev.sluice.api.Deadlines;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.Rejection;
import dev.sluice.internal.pool.Desk;
import dev.sluice.internal.pool.Venue;
import dev.sluice.internal.pool.Verdict;
import org.jspecify.annotations.Nullable;

/** Passes each step of an admission on to another venue, for a subclass to change one. No future has it as its host. */
abstract class ForwardingVenue implements Venue {

    private final Venue delegate;

    ForwardingVenue(Venue delegate) {
        this.delegate = delegate;
    }

    @Override
    public Desk desk() {
        return delegate.desk();
    }

    @Override
    public Verdict admit(Runnable task) {
        return delegate.admit(task);
    }

    @Override
    public Verdict admitNew(Runnable task) {
        return delegate.admitNew(task);
    }

    @Override
    public @Nullable Verdict knownRefusal() {
        return delegate.knownRefusal();
    }

    @Override
    public @Nullable Verdict awaitRoom(Runnable task, long nanos) throws InterruptedException {
        return delegate.awaitRoom(task, nanos);
    }

    @Override
    public @Nullable Runnable oldest() {
        return delegate.oldest();
    }

    @Override
    public boolean evict(Runnable oldest) {
        return delegate.evict(oldest);
    }

    @Override
    public boolean remove(Runnable task, Ending ending) {
        return delegate.remove(task, ending);
    }

    @Override
    public int queued(PoolConfig config, boolean full) {
        return delegate.queued(config, full);
    }

    @Override
    public String describeLoad(Rejection rejection) {
        return delegate.describeLoad(rejection);
    }

    @Override
    public @Nullable String whyOnlyHere() {
        return delegate.whyOnlyHere();
    }

    @Override
    public Deadlines deadlines() {
        return delegate.deadlines();
    }
}

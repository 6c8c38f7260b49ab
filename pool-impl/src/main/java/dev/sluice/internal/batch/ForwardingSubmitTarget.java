package dev.sluice.internal.batch;

import dev.sluice.api.Deadlines;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.Rejection;
import dev.sluice.internal.executor.AdmissionResult;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.executor.SubmitTarget;
import org.jspecify.annotations.Nullable;

/** Passes each step of an admission on to another venue, for a subclass to change one. No future has it as its host. */
abstract class ForwardingSubmitTarget implements SubmitTarget {

    private final SubmitTarget delegate;

    ForwardingSubmitTarget(SubmitTarget delegate) {
        this.delegate = delegate;
    }

    @Override
    public ExecutorContext context() {
        return delegate.context();
    }

    @Override
    public AdmissionResult admit(Runnable task) {
        return delegate.admit(task);
    }

    @Override
    public AdmissionResult admitNew(Runnable task) {
        return delegate.admitNew(task);
    }

    @Override
    public @Nullable AdmissionResult awaitRoom(Runnable task, long nanos) throws InterruptedException {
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
    public @Nullable String whyNotForwardable() {
        return delegate.whyNotForwardable();
    }

    @Override
    public Deadlines deadlines() {
        return delegate.deadlines();
    }
}

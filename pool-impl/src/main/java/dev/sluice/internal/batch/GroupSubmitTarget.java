package dev.sluice.internal.batch;

import dev.sluice.api.Deadlines;
import dev.sluice.api.Ending;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.Rejection;
import dev.sluice.internal.executor.AdmissionResult;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.executor.SubmitTarget;
import org.jspecify.annotations.Nullable;

/**
 * A pool or lane, as a group submits to it. It tells each {@link GroupMember} whether it was rejected, and lets the
 * member do any wait for room. No future has this as its owner.
 */
final class GroupSubmitTarget implements SubmitTarget {

    private final SubmitTarget delegate;

    GroupSubmitTarget(SubmitTarget delegate) {
        this.delegate = delegate;
    }

    @Override
    public AdmissionResult admitNew(Runnable task) {
        return ((GroupMember) task).onAdmission(delegate.admitNew(task));
    }

    @Override
    public AdmissionResult admit(Runnable task) {
        return ((GroupMember) task).onAdmission(delegate.admit(task));
    }

    @Override
    public @Nullable AdmissionResult awaitRoom(Runnable task, long nanos) throws InterruptedException {
        GroupMember member = (GroupMember) task;
        AdmissionResult result = member.awaitRoom(nanos);
        return result == null ? null : member.onAdmission(result);
    }

    @Override
    public ExecutorContext context() {
        return delegate.context();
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

package dev.sluice.internal.task;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.ListenableFuture;
import dev.sluice.internal.queue.Ticket;
import dev.sluice.internal.wait.Handles;
import dev.sluice.internal.wait.Platform;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The side of a {@link TaskFuture} that its callers see: waiting for the outcome, and listening for it.
 *
 * <p>A watcher is stacked and then reads the state; the outcome is published and then the stack is read. So one of the
 * two sees the other.
 */
public abstract class WatchedFuture<T extends @Nullable Object> extends Ticket implements ListenableFuture<T> {

    private static final VarHandle WATCHERS = Handles.field(MethodHandles.lookup(), "watchers", Watcher.class);

    private final FutureHost host;
    private volatile @Nullable Watcher watchers;

    WatchedFuture(FutureHost host) {
        this.host = host;
    }

    /** Whether the outcome can be read. That is so at most a moment after {@link #isDone}. */
    abstract boolean isPublished();

    abstract T outcome() throws ExecutionException;

    protected final FutureHost host() {
        return host;
    }

    /** Runs once, after the outcome is published. */
    protected void finish(@Nullable Referee watching) {
        if (watchers == null) {
            return;
        }
        Watcher top = watchers;
        while (!replaceWatchers(top, null)) {
            top = watchers;
        }
        if (Watcher.wakeSleepers(top, host.platform())) { // First, since a listener may be slow.
            if (watching != null) {
                watching.callbacksFollow();
            }
            Watcher.callListeners(top);
        }
    }

    /** Wakes those who wait for the outcome, and returns whether there is a listener for {@link #finish} to call. */
    final boolean wakeSleepers() {
        return watchers != null && Watcher.wakeSleepers(watchers, host.platform());
    }

    /** Whether anybody is waiting or listening for the outcome. */
    public boolean isObserved() {
        return watchers != null;
    }

    /** The one use of the handle. Its first call allocates, and that is always a watcher's, not an ending's. */
    private boolean replaceWatchers(@Nullable Watcher expected, @Nullable Watcher top) {
        return WATCHERS.compareAndSet(this, expected, top);
    }

    @Override
    public final void addListener(Runnable listener, Executor executor) {
        listen(Watcher.listener(requireNonNull(listener, "listener"), requireNonNull(executor, "executor")));
    }

    final void listen(Watcher watcher) {
        if (!isPublished()) {
            watch(watcher);
        }
        if (isPublished()) { // finish() may have looked just before the watcher was added.
            watcher.callListener();
        }
    }

    private void watch(Watcher watcher) {
        Watcher top;
        do {
            top = watchers;
            watcher.stackOn(top);
        } while (!replaceWatchers(top, watcher));
    }

    @Override
    public final T get() throws InterruptedException, ExecutionException {
        if (!isPublished()) {
            await(Platform.FOREVER);
        }
        return outcome();
    }

    @Override
    public final T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        long nanos = unit.toNanos(timeout);
        if (!isPublished() && !await(nanos)) {
            throw new TimeoutException("not done after " + timeout + " " + unit + ": " + this);
        }
        return outcome();
    }

    /** Waits for the outcome, and returns false if the time ran out. */
    public final boolean await(long nanos) throws InterruptedException {
        Platform platform = host.platform();
        long start = platform.startOfWait(nanos);
        if (nanos > 0 && !isPublished()) {
            spinUntil(() -> isPublished() ? this : null);
        }
        Watcher self = null;
        try {
            while (!isPublished()) {
                long remaining = platform.remaining(start, nanos);
                if (isDone()) {
                    awaitPublication();
                } else if (Thread.interrupted()) {
                    throw new InterruptedException();
                } else if (remaining <= 0) {
                    return false;
                } else if (self == null) {
                    self = Watcher.sleeper();
                    watch(self);
                } else {
                    platform.park(this, remaining);
                }
            }
            return true;
        } finally {
            if (self != null) {
                self.abandon();
                Watcher top = watchers;
                if (top != null) {
                    top.unlinkAbandoned(); // Or polling with get(timeout) would grow the stack without end.
                }
            }
        }
    }

    final void spinUntil(Supplier<@Nullable Object> done) {
        if (host.resultSpinner().isWorthwhile()) {
            long behind = host.queuedBehind(this);
            host.resultSpinner().spin(done, behind, () -> isDone() ? behind : 0);
        }
    }

    /** Once this future has said that it is done, waits the moment that its outcome may take. */
    final void awaitPublication() {
        while (!isPublished()) {
            host.platform().giveWay();
        }
    }
}

package dev.sluice.internal.task;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.ListenableFuture;
import dev.sluice.internal.queue.IndexedElement;
import dev.sluice.internal.util.Handles;
import dev.sluice.internal.util.Platform;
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
public abstract class AbstractWaitableFuture<T extends @Nullable Object> extends IndexedElement
        implements ListenableFuture<T> {

    private static final VarHandle WATCHERS = Handles.field(MethodHandles.lookup(), "watchers", WaitNode.class);

    private final FutureOwner owner;
    private volatile @Nullable WaitNode watchers;

    AbstractWaitableFuture(FutureOwner owner) {
        this.owner = owner;
    }

    /** Whether the outcome can be read. That is so at most a moment after {@link #isDone}. */
    abstract boolean isPublished();

    abstract T outcome() throws ExecutionException;

    protected final FutureOwner owner() {
        return owner;
    }

    /** Runs once, after the outcome is published. */
    protected void onDone(@Nullable RunObserver observer) {
        if (watchers == null) {
            return;
        }
        WaitNode top = watchers;
        while (!replaceWatchers(top, null)) {
            top = watchers;
        }
        if (WaitNode.wakeSleepers(top, owner.platform())) { // First, since a listener may be slow.
            if (observer != null) {
                observer.beforeCallbacks();
            }
            WaitNode.callListeners(top);
        }
    }

    /** Wakes those who wait for the outcome, and returns whether there is a listener for {@link #onDone} to call. */
    final boolean wakeSleepers() {
        return watchers != null && WaitNode.wakeSleepers(watchers, owner.platform());
    }

    /** Whether anybody is waiting or listening for the outcome. */
    public boolean isObserved() {
        return watchers != null;
    }

    /** The one use of the handle. Its first call allocates, and that is always a watcher's, not an ending's. */
    private boolean replaceWatchers(@Nullable WaitNode expected, @Nullable WaitNode top) {
        return WATCHERS.compareAndSet(this, expected, top);
    }

    @Override
    public final void addListener(Runnable listener, Executor executor) {
        listen(WaitNode.listener(requireNonNull(listener, "listener"), requireNonNull(executor, "executor")));
    }

    final void listen(WaitNode watcher) {
        if (!isPublished()) {
            watch(watcher);
        }
        if (isPublished()) { // finish() may have looked just before the watcher was added.
            watcher.callListener();
        }
    }

    private void watch(WaitNode watcher) {
        WaitNode top;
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
        Platform platform = owner.platform();
        long start = platform.startOfWait(nanos);
        if (nanos > 0 && !isPublished()) {
            spinUntil(() -> isPublished() ? this : null);
        }
        WaitNode self = null;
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
                    self = WaitNode.sleeper();
                    watch(self);
                } else {
                    platform.park(this, remaining);
                }
            }
            return true;
        } finally {
            if (self != null) {
                self.abandon();
                WaitNode top = watchers;
                if (top != null) {
                    top.unlinkAbandoned(); // Or polling with get(timeout) would grow the stack without end.
                }
            }
        }
    }

    final void spinUntil(Supplier<@Nullable Object> done) {
        if (owner.resultSpinner().isWorthwhile()) {
            long behind = owner.queuedBehind(this);
            owner.resultSpinner().spin(done, behind, () -> isDone() ? behind : 0);
        }
    }

    /** Once this future has said that it is done, waits the moment that its outcome may take. */
    final void awaitPublication() {
        while (!isPublished()) {
            owner.platform().yieldNow();
        }
    }
}

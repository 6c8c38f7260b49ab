package dev.sluice.internal.task;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.ListenableFuture;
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
 * The part of a {@link TaskFuture} that its callers use: waiting for the outcome, and listening for it.
 *
 * <p>A waiter pushes its node and then reads the state. The thread that ends the future publishes the outcome and then
 * reads the stack. So at least one of the two sees the other.
 */
public abstract class AbstractWaitableFuture<T extends @Nullable Object> extends FutureState<T>
        implements ListenableFuture<T> {

    private static final VarHandle WAITERS = Handles.field(MethodHandles.lookup(), "waiters", WaitNode.class);

    /**
     * Not final, nor are the fields of the other objects that are made for each task. On Arm, a constructor that sets a final
     * field ends with a memory fence. These need none, since they reach other threads through a queue or a thread's start.
     */
    @SuppressWarnings("FieldCanBeFinal")
    private FutureOwner owner;

    private volatile @Nullable WaitNode waiters;

    AbstractWaitableFuture(FutureOwner owner) {
        this.owner = owner;
    }

    protected final FutureOwner owner() {
        return owner;
    }

    /** Runs once, after the outcome is published. */
    protected void onDone(@Nullable EndObserver observer) {
        if (waiters == null) {
            return;
        }
        WaitNode top = waiters;
        while (!casWaiters(top, null)) {
            top = waiters;
        }
        if (WaitNode.wakeWaiters(top, owner.platform())) { // First, since a listener may be slow.
            if (observer != null) {
                observer.beforeCallbacks();
            }
            WaitNode.callListeners(top);
        }
    }

    /** Wakes the waiting threads, and returns whether there is a listener for {@link #onDone} to call. */
    protected final boolean wakeWaiters() {
        return waiters != null && WaitNode.wakeWaiters(waiters, owner.platform());
    }

    /** Whether anybody is waiting or listening for the outcome. */
    public boolean isObserved() {
        return waiters != null;
    }

    /** The only use of the handle. Its first call allocates, and is always a push, which may safely fail. */
    private boolean casWaiters(@Nullable WaitNode expected, @Nullable WaitNode top) {
        return WAITERS.compareAndSet(this, expected, top);
    }

    @Override
    public final void addListener(Runnable listener, Executor executor) {
        add(WaitNode.forListener(requireNonNull(listener, "listener"), requireNonNull(executor, "executor")));
    }

    private void add(WaitNode node) {
        if (!isPublished()) {
            push(node);
        }
        if (isPublished()) { // onDone() may have read the stack just before the push.
            node.callListener();
        }
    }

    /** See {@link PoolFuture#whenDone}. */
    public final void whenDone(Runnable action) {
        add(WaitNode.forListener(action, null));
    }

    private void push(WaitNode node) {
        WaitNode top;
        do {
            top = waiters;
            node.setNext(top);
        } while (!casWaiters(top, node));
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

    private T outcome() throws ExecutionException {
        if (currentState() == SUCCEEDED) {
            return result();
        }
        if (isCancelled()) {
            throw cancellation();
        }
        throw new ExecutionException(failure());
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
                    self = WaitNode.forCurrentThread();
                    push(self);
                } else {
                    platform.park(this, remaining);
                }
            }
            return true;
        } finally {
            if (self != null) {
                self.cancel();
                WaitNode top = waiters;
                if (top != null) {
                    top.unlinkCancelled(); // Or polling with get(timeout) would grow the stack without end.
                }
            }
        }
    }

    final void spinUntil(Supplier<@Nullable Object> done) {
        if (owner.spinner().isWorthwhile()) {
            long behind = owner.queuedBehind(this);
            owner.spinner().spin(done, behind, () -> isDone() ? behind : 0);
        }
    }

    /** For a future that is done: waits the moment until its outcome can be read. */
    final void awaitPublication() {
        while (!isPublished()) {
            owner.platform().yieldNow();
        }
    }
}

package dev.sluice.spring;

import com.google.common.base.Throwables;
import com.google.common.collect.MapMaker;
import com.google.common.util.concurrent.FutureCallback;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ListenableFuture;
import com.google.common.util.concurrent.MoreExecutors;
import dev.sluice.api.Labelled;
import dev.sluice.api.Lane;
import dev.sluice.api.PoolListener;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.task.TaskRejectedException;

/**
 * A task that Spring gives to a pool. A pool reports a failed decorator through the task's future, which Spring often
 * throws away. So this class throws the exception to the submitter, as Spring's own executors do.
 */
abstract sealed class Submission implements Labelled {

    private enum State {
        WAITING,
        STARTED,
        CANCELLED
    }

    private static final Set<Lane> LISTENED_TO =
            Collections.newSetFromMap(new MapMaker().weakKeys().makeMap());

    private static final PoolListener FAILURE_LISTENER = new PoolListener() {
        @Override
        public void taskFailed(Object task, Throwable failure) {
            if (task instanceof Submission submission) {
                submission.failed(failure);
            }
        }
    };

    private final Labelled source;
    private final AtomicReference<State> state = new AtomicReference<>(State.WAITING);
    private volatile @Nullable Thread submitter;

    /** Only the submitter uses this. */
    private @Nullable Throwable decoratorFailure;

    private Submission(Labelled source) {
        this.source = source;
    }

    /** Must come before anything is {@linkplain #submit submitted} to {@code lane}. */
    static void listenTo(Lane lane) {
        synchronized (LISTENED_TO) {
            if (LISTENED_TO.add(lane)) {
                lane.addListener(FAILURE_LISTENER);
            }
        }
    }

    /** The label that {@code task} would have had if it were not wrapped. */
    static Labelled labelOf(Object task) {
        Class<?> type = task.getClass(); // A lambda's own name differs from run to run.
        return task instanceof Labelled labelled
                ? labelled
                : () -> type.isHidden() ? "a lambda in " + type.getNestHost().getName() : type.getName();
    }

    @Override
    public final String label() {
        return source.label();
    }

    /** Spring names a rejected task by this. */
    @Override
    public final String toString() {
        return label();
    }

    /** Calls {@code submit}, which gives this to a pool. Throws if the pool rejects it, or a decorator throws. */
    final <F> F submit(Supplier<F> submit) {
        F future;
        submitter = Thread.currentThread();
        try {
            future = submit.get();
        } catch (RejectedExecutionException e) {
            throw e instanceof TaskRejectedException ? e : new TaskRejectedException(String.valueOf(e.getMessage()), e);
        } finally {
            submitter = null;
        }
        if (decoratorFailure != null) {
            Throwables.throwIfUnchecked(decoratorFailure);
            throw new UndeclaredThrowableException(decoratorFailure);
        }
        return future;
    }

    /** Calls {@code action} if this task's future ends before the task has started, which it then never will. */
    final void ifNeverRun(ListenableFuture<?> future, Consumer<Throwable> action) {
        FutureCallback<@Nullable Object> callback = new FutureCallback<@Nullable Object>() {
            @Override
            public void onSuccess(@Nullable Object result) {}

            @Override
            public void onFailure(Throwable cause) {
                if (preventStart()) {
                    action.accept(cause);
                }
            }
        };
        Futures.addCallback(future, callback, MoreExecutors.directExecutor());
    }

    /** For a future that nobody reads. A cancelled one is not logged, since somebody asked for that. */
    final void logIfNeverRun(ListenableFuture<?> future, Lane lane) {
        ifNeverRun(future, cause -> {
            if (!future.isCancelled()) {
                PoolLog.error(lane, label() + " did not run", cause);
            }
        });
    }

    /** Keeps the task from ever starting. Returns false if it has started, or if this was called before. */
    final boolean preventStart() {
        return state.compareAndSet(State.WAITING, State.CANCELLED);
    }

    final void start() {
        if (state.compareAndExchange(State.WAITING, State.STARTED) == State.CANCELLED) {
            throw new CancellationException();
        }
    }

    private void failed(Throwable failure) {
        // A task that has started on its submitter was run by a reject handler, so the failure is not a decorator's.
        if (Thread.currentThread().equals(submitter) && state.get() == State.WAITING) {
            decoratorFailure = failure;
        }
    }

    static final class OfRunnable extends Submission implements Runnable {
        private final Runnable task;

        OfRunnable(Runnable task, Labelled label) {
            super(label);
            this.task = task;
        }

        @Override
        public void run() {
            start();
            task.run();
        }
    }

    static final class OfCallable<T extends @Nullable Object> extends Submission implements Callable<T>, Supplier<T> {
        private final Callable<T> task;

        OfCallable(Callable<T> task, Labelled label) {
            super(label);
            this.task = task;
        }

        @Override
        public T call() throws Exception {
            start();
            return task.call();
        }

        @Override
        public T get() {
            try {
                return call();
            } catch (RuntimeException e) {
                throw e;
            } catch (Exception e) {
                throw new CompletionException(e);
            }
        }
    }
}

package dev.sluice.internal.task;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.sluice.api.TaskDecorator;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Work that runs inside a user's decorator, which can neither hide a failure nor skip the work unnoticed. */
public final class DecoratedCallable<T extends @Nullable Object> implements Callable<T>, Wrapper {

    private final Callable<T> work;
    private final Runnable decorated;
    private volatile boolean over;
    private volatile boolean ran;
    private @Nullable T result;
    private @Nullable Throwable failure;

    /** Hears how the work ended, while the decorator is still in force. */
    interface Sequel<T extends @Nullable Object> {
        void follow(@Nullable T result, @Nullable Throwable failure);
    }

    private @Nullable Sequel<T> sequel;

    /** Calls the decorator, and so throws whatever that throws. */
    public DecoratedCallable(Callable<T> work, TaskDecorator decorator) {
        this.work = work;
        this.decorated = requireNonNull(decorator.decorate(this::runWork), "the task decorator returned null");
    }

    @Override
    @SuppressWarnings("NullAway") // The result is null only if the work returned null.
    public T call() throws Exception {
        over = false; // A periodic task calls this again.
        ran = false;
        try {
            decorated.run();
        } catch (CompletionException e) {
            if (e.getCause() != failure || failure == null) {
                throw e;
            }
        } finally {
            over = true;
        }
        if (!ran) {
            throw new IllegalStateException("the task decorator returned without running the task");
        }
        if (failure != null) {
            throw rethrown(failure);
        }
        return result;
    }

    @Override
    public Object wrapped() {
        return work;
    }

    boolean isFailureOfWork(Throwable thrown) {
        return thrown == failure;
    }

    void followWith(Sequel<T> next) {
        sequel = next;
    }

    private void runWork() {
        if (over) {
            return; // The decorator kept the task for later, and it has been reported as failed.
        }
        try {
            result = work.call();
            failure = null;
        } catch (Throwable thrown) {
            failure = thrown;
            throw unchecked(thrown);
        } finally {
            ran = true;
            if (sequel != null) {
                sequel.follow(result, failure);
            }
        }
    }

    public static Exception rethrown(Throwable thrown) {
        return thrown instanceof Exception exception ? exception : unchecked(thrown);
    }

    static CompletionException unchecked(Throwable thrown) {
        Throwables.throwIfUnchecked(thrown);
        return new CompletionException(thrown);
    }
}

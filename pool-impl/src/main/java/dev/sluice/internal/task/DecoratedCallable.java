package dev.sluice.internal.task;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.sluice.api.TaskDecorator;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Work that runs inside a user's decorator, which can neither hide a failure nor skip the work unnoticed. */
@SuppressWarnings("FieldCanBeFinal") // See AbstractWaitableFuture.owner.
public final class DecoratedCallable<T extends @Nullable Object> implements Callable<T>, Wrapper {

    private Callable<T> work;
    private Runnable decorated;
    private volatile boolean decoratorReturned;
    private volatile boolean ran;
    private @Nullable T result;
    private @Nullable Throwable failure;
    private @Nullable BiConsumer<@Nullable T, @Nullable Throwable> afterWork;

    /** Calls the decorator, and so throws whatever that throws. */
    public DecoratedCallable(Callable<T> work, TaskDecorator decorator) {
        this.work = work;
        this.decorated = requireNonNull(decorator.decorate(this::runWork), "the task decorator returned null");
    }

    @Override
    @SuppressWarnings("NullAway") // The result is null only if the work returned null.
    public T call() throws Exception {
        if (decoratorReturned) { // A periodic task calls this again.
            decoratorReturned = false;
            ran = false;
        }
        try {
            decorated.run();
        } catch (CompletionException e) {
            if (e.getCause() != failure || failure == null) {
                throw e;
            }
        } finally {
            decoratorReturned = true;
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

    /** {@code action} gets the work's result and failure while the decorator is still in force. */
    void afterWork(BiConsumer<@Nullable T, @Nullable Throwable> action) {
        afterWork = action;
    }

    private void runWork() {
        if (decoratorReturned) {
            return; // The decorator kept the task for later, and call() has already failed it.
        }
        try {
            result = work.call();
            failure = null;
        } catch (Throwable thrown) {
            failure = thrown;
            throw unchecked(thrown);
        } finally {
            ran = true;
            if (afterWork != null) {
                afterWork.accept(result, failure);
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

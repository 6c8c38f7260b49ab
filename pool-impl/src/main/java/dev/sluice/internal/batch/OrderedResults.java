package dev.sluice.internal.batch;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.sluice.api.Lane.Mapper;
import dev.sluice.api.TaskGroup;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Queue;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** The source of {@code Lane.map}'s stream: a window of futures over a group, which slides as results are taken. */
public final class OrderedResults<T extends @Nullable Object, R extends @Nullable Object>
        extends Spliterators.AbstractSpliterator<R> {

    private final Queue<Future<R>> window = new ArrayDeque<>();
    private final TaskGroup group;
    private final Iterator<? extends T> inputs;
    private final int inFlight;
    private final Mapper<T, R> function;

    /** Volatile, since another thread may close the stream. */
    private volatile boolean ended;

    private OrderedResults(TaskGroup group, Iterator<? extends T> inputs, int inFlight, Mapper<T, R> function) {
        super(Long.MAX_VALUE, ORDERED);
        this.group = group;
        this.inputs = inputs;
        this.inFlight = inFlight;
        this.function = function;
    }

    /** {@code group} is new, and has the same bound. */
    public static <T extends @Nullable Object, R extends @Nullable Object> Stream<R> stream(
            TaskGroup group, Iterable<? extends T> inputs, int inFlight, Mapper<T, R> function) {
        requireNonNull(inputs, "inputs is null. Give a collection, or any Iterable.");
        requireNonNull(function, "function is null. Give the work to do for each input.");
        OrderedResults<T, R> results = new OrderedResults<>(group, inputs.iterator(), inFlight, function);
        return StreamSupport.stream(results, false).onClose(results::cancelAndAwait);
    }

    /** A split would read results ahead without bound. */
    @Override
    public @Nullable Spliterator<R> trySplit() {
        return null;
    }

    @Override
    public boolean tryAdvance(Consumer<? super R> action) {
        checkState(!ended, "the stream has failed or been closed, and has no more results");
        boolean failed = true;
        try {
            boolean hasResult = fillWindow();
            if (hasResult) {
                action.accept(takeFirst());
            }
            failed = false;
            return hasResult;
        } catch (ExecutionException e) {
            throw new CompletionException(e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("the thread was interrupted while it waited for a result");
        } finally {
            if (failed) { // The inputs, the pool or the consumer may have thrown too.
                cancelAndAwait();
            }
        }
    }

    private boolean fillWindow() throws InterruptedException, ExecutionException {
        while (window.size() < inFlight && inputs.hasNext()) {
            T input = inputs.next();
            window.add(group.submit(() -> function.apply(input)));
        }
        return !window.isEmpty();
    }

    private R takeFirst() throws InterruptedException, ExecutionException {
        try {
            return window.remove().get();
        } catch (CancellationException | ExecutionException e) {
            group.join(); // Throws the first failure, which may be a later task's.
            throw e;
        }
    }

    private void cancelAndAwait() {
        ended = true;
        group.cancel();
        try {
            group.close();
        } catch (ExecutionException | CancellationException unread) {
            // The reader has had a failure already, or wants no more results.
        }
    }
}

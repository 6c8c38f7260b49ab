package dev.sluice;

import com.google.common.util.concurrent.ListenableFuture;
import dev.sluice.api.Deadlines;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.internal.keyed.KeyedExecutorImpl;
import dev.sluice.internal.task.Callables;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@link KeyedExecutor} face of a set of keys. */
class KeyedFace<K> extends ForwardingChildExecutor implements KeyedExecutor<K> {

    private final KeyedExecutorImpl keys;

    KeyedFace(KeyedExecutorImpl keys) {
        super(keys);
        this.keys = keys;
    }

    @Override
    public void execute(K key, Runnable task) {
        Object token = keys.acquireToken(key);
        try {
            keys.submitter(token).execute(task);
        } finally {
            keys.releaseToken(token);
        }
    }

    @Override
    public boolean tryExecute(K key, Runnable task) {
        Object token = keys.acquireToken(key);
        try {
            return keys.submitter(token).tryExecute(task);
        } finally {
            keys.releaseToken(token);
        }
    }

    @Override
    public <T extends @Nullable Object> ListenableFuture<T> submit(K key, Callable<T> task) {
        Object token = keys.acquireToken(key);
        try {
            return keys.submitter(token).submit(task, Deadlines.none());
        } finally {
            keys.releaseToken(token);
        }
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> supplyAsync(K key, Supplier<T> task) {
        Object token = keys.acquireToken(key);
        try {
            return keys.submitter(token).submitCompletable(Callables.of(task), Deadlines.none());
        } finally {
            keys.releaseToken(token);
        }
    }

    @Override
    public long pending() {
        return keys.unfinished();
    }

    @Override
    public int pending(K key) {
        Object token = keys.acquireToken(key);
        try {
            return keys.pending(token);
        } finally {
            keys.releaseToken(token);
        }
    }

    @Override
    @SuppressWarnings("unchecked") // Every key came in as a K.
    public Set<K> haltedKeys() {
        return (Set<K>) keys.haltedKeys();
    }

    @Override
    public boolean resume(K key) {
        Object token = keys.acquireToken(key);
        try {
            return keys.resume(token);
        } finally {
            keys.releaseToken(token);
        }
    }
}

package dev.sluice;

import com.google.common.util.concurrent.ListenableFuture;
import dev.sluice.api.Deadlines;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.internal.layer.Keys;
import dev.sluice.internal.task.Work;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@link KeyedExecutor} face of a set of keys. */
final class KeyedFace<K> extends BranchFace implements KeyedExecutor<K> {

    private final Keys keys;

    KeyedFace(Keys keys) {
        super(keys);
        this.keys = keys;
    }

    @Override
    public void execute(K key, Runnable task) {
        keys.intake(key).execute(task);
    }

    @Override
    public boolean tryExecute(K key, Runnable task) {
        return keys.intake(key).tryExecute(task);
    }

    @Override
    public <T extends @Nullable Object> ListenableFuture<T> submit(K key, Callable<T> task) {
        return keys.intake(key).submit(task, Deadlines.none());
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> supplyAsync(K key, Supplier<T> task) {
        return keys.intake(key).promise(Work.of(task), Deadlines.none());
    }

    @Override
    public long pending() {
        return keys.unfinished();
    }

    @Override
    public int pending(K key) {
        return keys.pending(key);
    }

    @Override
    @SuppressWarnings("unchecked") // Every key came in as a K.
    public Set<K> haltedKeys() {
        return (Set<K>) keys.haltedKeys();
    }

    @Override
    public boolean resume(K key) {
        return keys.resume(key);
    }
}

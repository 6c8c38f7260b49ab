package dev.sluice;

import com.google.common.util.concurrent.ListenableFuture;
import dev.sluice.api.Deadlines;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.KeyedSettings;
import dev.sluice.api.internal.KeyedSettingsImpl;
import dev.sluice.internal.keyed.KeyedCore;
import dev.sluice.internal.task.Callables;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@link KeyedExecutor} that users get. It is not final, since a framework may make a proxy by subclassing it. */
class KeyedExecutorImpl<K> extends ForwardingChildExecutor implements KeyedExecutor<K> {

    private final KeyedCore core;

    KeyedExecutorImpl(KeyedCore core) {
        super(core);
        this.core = core;
    }

    @Override
    public void execute(K key, Runnable task) {
        core.withId(key, task, (core, id, work) -> {
            core.submitter(id).execute(work);
            return true;
        });
    }

    @Override
    public boolean tryExecute(K key, Runnable task) {
        return core.withId(key, task, (core, id, work) -> core.submitter(id).tryExecute(work));
    }

    @Override
    public <T extends @Nullable Object> ListenableFuture<T> submit(K key, Callable<T> task) {
        return core.withId(key, task, (core, id, work) -> core.submitter(id).submit(work, Deadlines.none()));
    }

    @Override
    public ListenableFuture<?> submit(K key, Runnable task) {
        return this.<@Nullable Void>submit(key, task, null);
    }

    @Override
    public <T extends @Nullable Object> ListenableFuture<T> submit(K key, Runnable task, T result) {
        return submit(key, Callables.of(task, result));
    }

    @Override
    public <T extends @Nullable Object> ListenableFuture<T> submitWithin(K key, Deadlines deadlines, Callable<T> task) {
        ConfigChecks.checkDeadlines(deadlines);
        return core.withId(key, task, (core, id, work) -> core.submitter(id).submit(work, deadlines));
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> supplyAsync(K key, Supplier<T> task) {
        return callAsync(key, Callables.of(task));
    }

    @Override
    public CompletableFuture<@Nullable Void> runAsync(K key, Runnable task) {
        return this.<@Nullable Void>callAsync(key, Callables.<@Nullable Void>of(task, null));
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> supplyWithin(
            K key, Deadlines deadlines, Supplier<T> task) {
        ConfigChecks.checkDeadlines(deadlines);
        return core.withId(
                key, Callables.of(task), (core, id, work) -> core.submitter(id).submitCompletable(work, deadlines));
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> composeAsync(
            K key, Supplier<? extends CompletionStage<T>> task) {
        return composeWithin(key, Deadlines.none(), task);
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> composeWithin(
            K key, Deadlines deadlines, Supplier<? extends CompletionStage<T>> task) {
        ConfigChecks.checkDeadlines(deadlines);
        return core.withId(key, task, (core, id, work) -> core.submitter(id).<T>submitComposed(work, deadlines));
    }

    private <T extends @Nullable Object> CompletableFuture<T> callAsync(K key, Callable<T> task) {
        return core.withId(key, task, (core, id, work) -> core.submitter(id).submitCompletable(work, Deadlines.none()));
    }

    @Override
    public long cancelQueued(Predicate<Object> filter) {
        return LaneMethods.cancelQueued(filter, core::removeIf);
    }

    @Override
    public void reconfigure(Consumer<KeyedSettings> change) {
        core.reconfigure(current -> ((KeyedSettingsImpl) current).changedBy(change));
    }

    @Override
    public Map<String, String> settings() {
        return ((KeyedSettingsImpl) core.context().overlay()).toSettings();
    }

    @Override
    public void reconfigure(Map<?, ?> byName) {
        reconfigure(settings -> settings.settings(byName));
    }

    @Override
    public long pending() {
        return core.unfinished();
    }

    @Override
    public int pending(K key) {
        return core.withId(key, key, (core, id, unused) -> core.pending(id));
    }

    @Override
    @SuppressWarnings("unchecked") // Every key came in as a K.
    public Set<K> haltedKeys() {
        return (Set<K>) core.haltedKeys();
    }

    @Override
    public Optional<CompletableFuture<?>> retry(K key) {
        return core.withId(key, key, (core, id, unused) -> core.retry(id));
    }

    @Override
    public boolean resume(K key) {
        return core.withId(key, key, (core, id, unused) -> core.resume(id));
    }
}

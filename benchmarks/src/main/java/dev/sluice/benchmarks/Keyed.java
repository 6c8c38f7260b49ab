package dev.sluice.benchmarks;

import com.google.common.util.concurrent.MoreExecutors;
import dev.sluice.api.Pool;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.threadly.concurrent.wrapper.KeyDistributedExecutor;

/** As many keys as the setting says. But for Threadly, the peers have a map of Guava's sequential executors. */
public class Keyed extends Routed {

    @Override
    List<Executor> routes(ExecutorService on) {
        BiConsumer<Integer, Runnable> byKey = byKey(on);
        return IntStream.range(0, setting)
                .boxed()
                .<Executor>map(key -> task -> byKey.accept(key, task))
                .toList();
    }

    private BiConsumer<Integer, Runnable> byKey(ExecutorService on) {
        if (on instanceof Pool own) {
            return own.<Integer>keyed("keys", keys -> keys.capacity(2 * submitters * tasks))::execute;
        }
        if (contender == Contender.THREADLY) {
            return new KeyDistributedExecutor(on)::execute;
        }
        Map<Integer, Executor> executors = new ConcurrentHashMap<>();
        return (key, task) -> executors
                .computeIfAbsent(key, none -> MoreExecutors.newSequentialExecutor(on))
                .execute(task);
    }
}

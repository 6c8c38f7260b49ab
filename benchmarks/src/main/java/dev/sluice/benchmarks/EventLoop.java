package dev.sluice.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Futures;
import dev.sluice.api.Completions;
import dev.sluice.api.Pool;
import java.nio.channels.Selector;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import org.openjdk.jmh.annotations.Benchmark;

/** A selector loop that keeps as many empty tasks in flight as the setting says, and handles each result. */
@SuppressWarnings("NullAway.Init")
public class EventLoop extends Workload {

    private Selector selector;
    private int handled;

    @Override
    ExecutorService createPool() throws Exception {
        selector = Selector.open();
        return super.createPool();
    }

    @Benchmark
    public void postAndHandle() throws Exception {
        if (pool instanceof Pool own) {
            Completions results = own.completions(setting, selector::wakeup);
            loop(() -> results.post(() -> 1, (result, failure) -> handled += requireNonNull(result)), results::drain);
            return;
        }
        BlockingQueue<Future<Integer>> ended = new LinkedBlockingQueue<>() {
            @Override
            public boolean add(Future<Integer> future) {
                boolean added = super.add(future);
                selector.wakeup();
                return added;
            }
        };
        CompletionService<Integer> service = new ExecutorCompletionService<>(pool, ended);
        loop(() -> service.submit(() -> 1), () -> {
            for (Future<Integer> future = service.poll(); future != null; future = service.poll()) {
                handled += Futures.getUnchecked(future);
            }
        });
    }

    private void loop(Callable<Future<Integer>> post, Runnable drain) throws Exception {
        handled = 0;
        int posted = 0;
        while (handled < tasks) {
            for (; posted < tasks && posted - handled < setting; posted++) {
                var unused = post.call();
            }
            selector.select();
            drain.run();
        }
    }
}

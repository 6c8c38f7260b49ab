package dev.sluice.benchmarks;

import com.netflix.concurrency.limits.Limiter.Listener;
import com.netflix.concurrency.limits.limit.FixedLimit;
import com.netflix.concurrency.limits.limiter.BlockingLimiter;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import dev.sluice.Sluice;
import dev.sluice.api.Limiter;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import org.openjdk.jmh.annotations.Benchmark;

/** Empty calls on the submitters' own threads, under a limit of as many as there would be workers. */
@SuppressWarnings("NullAway.Init") // JMH calls createPool first.
public class Limited extends Workload {

    private interface Guard {
        int call(Callable<Integer> work) throws Exception;
    }

    private Guard guard;

    @Override
    ExecutorService createPool() {
        if (contender == Contender.SLUICE) {
            Limiter own = Sluice.limiter("bench", limit -> limit.threads(workers));
            guard = own::call;
        } else {
            guard = netflix();
        }
        return Adapters.service(Runnable::run, () -> {});
    }

    private Guard netflix() {
        BlockingLimiter<String> limiter = BlockingLimiter.wrap(
                SimpleLimiter.newBuilder().limit(FixedLimit.of(workers)).<String>build());
        return work -> {
            Listener permit = limiter.acquire("call").orElseThrow();
            try {
                return work.call();
            } finally {
                permit.onSuccess();
            }
        };
    }

    @Benchmark
    public int call() throws Exception {
        int sum = 0;
        for (int i = 0; i < tasks; i++) {
            sum += guard.call(emptyTasks.callable(i));
        }
        return sum;
    }
}

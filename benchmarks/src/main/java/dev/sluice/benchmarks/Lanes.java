package dev.sluice.benchmarks;

import dev.sluice.api.Pool;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.stream.IntStream;
import org.jboss.threads.ViewExecutor;
import org.threadly.concurrent.wrapper.limiter.ExecutorLimiter;

/** As many lanes as the setting says, each limited to two threads. */
public class Lanes extends Routed {

    private static final int LIMIT = 2;

    @Override
    List<Executor> routes(ExecutorService on) {
        return IntStream.range(0, setting).mapToObj(lane -> lane(on, lane)).toList();
    }

    private Executor lane(ExecutorService on, int number) {
        if (on instanceof Pool own) {
            return own.lane("lane-" + number, lane -> lane.threads(LIMIT).queueCapacity(submitters * tasks));
        }
        return contender == Contender.THREADLY
                ? new ExecutorLimiter(on, LIMIT, false)
                : ViewExecutor.builder(on)
                        .setMaxSize(LIMIT)
                        .setQueueLimit(submitters * tasks)
                        .build();
    }
}

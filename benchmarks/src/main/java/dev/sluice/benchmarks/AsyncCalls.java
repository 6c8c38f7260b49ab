package dev.sluice.benchmarks;

import dev.sluice.spring.SluiceAutoConfiguration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import org.openjdk.jmh.annotations.Benchmark;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** An empty {@code @Async} method in a Spring context, on a declared pool or on Spring's own executor. */
@SuppressWarnings("NullAway.Init") // JMH calls createPool first.
public class AsyncCalls extends Workload {

    private static final String EXECUTOR = "bench";

    /** The bean that is called through Spring's proxy. */
    @EnableAsync
    public static class Service {
        @Async(EXECUTOR)
        public CompletableFuture<Integer> one() {
            return CompletableFuture.completedFuture(1);
        }
    }

    private Service service;

    @Override
    ExecutorService createPool() {
        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
        context.register(Service.class);
        switch (contender) {
            case SLUICE -> declarePool(context);
            case SPRING -> context.registerBean(EXECUTOR, ThreadPoolTaskExecutor.class, this::springExecutor);
            default -> throw new IllegalArgumentException(contender + " has no place in a Spring context");
        }
        context.refresh();
        service = context.getBean(Service.class);
        return Adapters.service(context.getBean(EXECUTOR, Executor.class), context);
    }

    private void declarePool(AnnotationConfigApplicationContext context) {
        String prefix = "sluice.pools." + EXECUTOR;
        Map<String, Object> sizes =
                Map.of(prefix + ".threads", workers, prefix + ".queue-capacity", 2 * submitters * tasks);
        context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("sizes", sizes));
        context.register(SluiceAutoConfiguration.class);
    }

    private ThreadPoolTaskExecutor springExecutor() {
        ThreadPoolTaskExecutor executor = new ThreadPoolTaskExecutor();
        executor.setCorePoolSize(workers);
        executor.setMaxPoolSize(workers);
        return executor;
    }

    @Benchmark
    public int callThenJoin() {
        List<CompletableFuture<Integer>> futures = new ArrayList<>(tasks);
        for (int i = 0; i < tasks; i++) {
            futures.add(service.one());
        }
        int sum = 0;
        for (CompletableFuture<Integer> future : futures) {
            sum += future.join();
        }
        return sum;
    }
}

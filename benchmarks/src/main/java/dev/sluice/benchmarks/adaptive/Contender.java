package dev.sluice.benchmarks.adaptive;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.Ascii;
import dev.sluice.Sluice;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;

/** The pools that go through the phases. Sluice is only told to adapt. */
enum Contender {
    SLUICE("Sluice, adaptive"),
    FIXED_N("Fixed, N"),
    FIXED_2N2("Fixed, 2N+2"),
    FIXED_200("Fixed, 200"),
    FIXED_1000("Fixed, 1,000"),
    VIRTUAL("Virtual threads"),
    GRADIENT2("Netflix Gradient2"),
    VEGAS("Netflix Vegas"),
    AIMD("Netflix AIMD");

    /** Sluice's default maximum, which the sweep and the other adaptive limits are given too. */
    static final int MAX_THREADS = 1_000;

    final String label;

    Contender(String label) {
        this.label = label;
    }

    /** The name in options. */
    String id() {
        return Ascii.toLowerCase(name()).replace('_', '-');
    }

    boolean runsOnThisJdk() {
        return this != VIRTUAL || Runtime.version().feature() >= 21;
    }

    ExecutorService create() throws ReflectiveOperationException {
        int cpus = Runtime.getRuntime().availableProcessors();
        return switch (this) {
            case SLUICE -> Sluice.builder("phases").adaptive().build();
            case FIXED_N -> fixed(cpus);
            case FIXED_2N2 -> fixed(2 * cpus + 2);
            case FIXED_200 -> fixed(200);
            case FIXED_1000 -> fixed(1_000);
            case VIRTUAL ->
                (ExecutorService) Executors.class
                        .getMethod("newVirtualThreadPerTaskExecutor")
                        .invoke(null);
            case GRADIENT2 -> new NetflixExecutor(NetflixLimits.gradient2());
            case VEGAS -> new NetflixExecutor(NetflixLimits.vegas());
            case AIMD -> new NetflixExecutor(NetflixLimits.aimd());
        };
    }

    private static ExecutorService fixed(int threads) {
        var pool = new ThreadPoolExecutor(threads, threads, 0, MILLISECONDS, new LinkedBlockingQueue<>());
        pool.prestartAllCoreThreads();
        return pool;
    }
}

package dev.sluice.support;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.FutureTask;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Stops a test's pools when it ends, and fails it if one of them will not terminate. */
public final class Fixture implements AfterEachCallback {

    public static final Runnable NOTHING = () -> {};

    /** A limit that only a hang reaches. */
    public static final Duration PATIENCE = Duration.ofSeconds(20);

    private final Queue<ExecutorService> pools = new ConcurrentLinkedQueue<>();
    private final Queue<Gate> gates = new ConcurrentLinkedQueue<>();

    public Pool build(Sluice.Builder builder) {
        return manage(builder.build());
    }

    public <E extends ExecutorService> E manage(E pool) {
        pools.add(pool);
        return pool;
    }

    public Gate gate() {
        Gate gate = new Gate();
        gates.add(gate);
        return gate;
    }

    /** Keeps this many workers waiting at the gate that it returns. */
    public Gate occupy(Executor pool, int workers) throws InterruptedException {
        Gate gate = gate();
        for (int i = 0; i < workers; i++) {
            pool.execute(gate);
            gate.awaitArrivals(1);
        }
        return gate;
    }

    public static ConditionFactory eventually() {
        return Awaitility.await()
                .dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(2))
                .atMost(PATIENCE);
    }

    public static void awaitIdle(Pool pool) throws InterruptedException {
        assertTrue(pool.awaitIdle(PATIENCE), () -> "not idle: " + pool.stats());
    }

    public static void assertMentions(Throwable thrown, String... parts) {
        for (String part : parts) {
            assertTrue(thrown.getMessage().contains(part), () -> "no '" + part + "' in: " + thrown.getMessage());
        }
    }

    public static void awaitCollected(Reference<?> reference) {
        eventually().until(() -> {
            System.gc();
            return reference.get() == null;
        });
    }

    /** Runs {@code call} on a thread of its own. Cancelling the future interrupts that thread. */
    public static <T> FutureTask<T> inBackground(Callable<T> call) {
        FutureTask<T> task = new FutureTask<>(call);
        Thread thread = new Thread(task, "background");
        thread.setDaemon(true);
        thread.start();
        return task;
    }

    @Override
    public void afterEach(ExtensionContext context) throws InterruptedException {
        pools.forEach(ExecutorService::shutdownNow);
        gates.forEach(Gate::open);
        for (ExecutorService pool : pools) {
            assertTrue(pool.awaitTermination(PATIENCE.toSeconds(), SECONDS), () -> "did not terminate: " + pool);
        }
    }
}

package dev.sluice.support;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Internals;
import dev.sluice.Sluice;
import dev.sluice.api.DeadlineException;
import dev.sluice.api.Pool;
import dev.sluice.api.ScheduledPool;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.UnaryOperator;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * What one test runs on: its pools, a manual clock, its threads and its log. When the test ends, this stops the pools,
 * and fails the test if one of them will not terminate.
 */
public final class Fixture implements AfterEachCallback {

    public static final Runnable NOTHING = () -> {};

    /** A limit that only a hang reaches. */
    public static final Duration PATIENCE = Duration.ofSeconds(20);

    public static final Duration MINUTE = Duration.ofMinutes(1);
    public static final Duration HOUR = Duration.ofHours(1);

    private final ClockProbe clock = new ClockProbe();
    private final RecordingThreads threads = new RecordingThreads();
    private final Thread creator = Thread.currentThread();

    /** Thread ids only grow, so every thread with a higher id was made after this test began. */
    private final long firstThreadId = new Thread(NOTHING).getId();

    private final Deque<CapturedLog> logs = new ConcurrentLinkedDeque<>();
    private final Queue<ExecutorService> pools = new ConcurrentLinkedQueue<>();
    private final Queue<Gate> gates = new ConcurrentLinkedQueue<>();

    public ClockProbe clock() {
        return clock;
    }

    /** The thread factory of {@link #pool} and {@link #scheduled}. */
    public RecordingThreads threads() {
        return threads;
    }

    /** A pool named "p" on the manual clock. It has one thread, unless {@code settings} says otherwise. */
    public Pool pool(UnaryOperator<Sluice.Builder> settings) {
        return build(settings.apply(onManualClock()));
    }

    /** Like {@link #pool}, with timers. */
    public ScheduledPool scheduled(UnaryOperator<Sluice.Builder> settings) {
        return manage(settings.apply(onManualClock()).buildScheduled());
    }

    public ScheduledPool scheduled() {
        return scheduled(builder -> builder);
    }

    private Sluice.Builder onManualClock() {
        return Internals.builder("p", clock, 4).threads(1).threadFactory(threads);
    }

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

    /** Collects what Sluice logs from now until the test ends. */
    public CapturedLog captureLog() {
        return capture("dev.sluice", NOTHING);
    }

    /** Collects the dumps, which are otherwise off in tests. The thread that logs one then runs {@code afterEach}. */
    public CapturedLog captureDumps(Runnable afterEach) {
        return capture("dev.sluice.dump", afterEach);
    }

    private CapturedLog capture(String loggerName, Runnable afterEach) {
        CapturedLog log = new CapturedLog(loggerName, this::isOfThisTest, afterEach);
        logs.push(log);
        return log;
    }

    /** This test's live platform threads whose names start with {@code prefix}, whichever factory made them. */
    public List<Thread> threadsNamed(String prefix) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> isOfThisTest(thread) && thread.getName().startsWith(prefix))
                .toList();
    }

    /** A pool does not wait for the threads that write its reports, so those of an earlier test may still be running. */
    private boolean isOfThisTest(Thread thread) {
        return thread.equals(creator) || thread.getId() > firstThreadId;
    }

    /** Advances the manual clock until {@link #threads} has no live thread of this name. */
    public void advanceUntilExit(String threadName) {
        eventually().until(() -> {
            clock.advance(Duration.ofSeconds(1));
            return threads.alive(threadName) == 0;
        });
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

    public static void assertTerminates(ExecutorService pool) throws InterruptedException {
        assertTrue(pool.awaitTermination(PATIENCE.toSeconds(), SECONDS), () -> "did not terminate: " + pool);
    }

    /** Waits in real time. The future's own timeout may be on the manual clock, where it would never pass. */
    public static <T> T resultOf(Future<T> future) throws InterruptedException, ExecutionException {
        eventually().until(future::isDone);
        return future.get();
    }

    public static Throwable failureOf(Future<?> future) {
        return assertThrows(ExecutionException.class, () -> resultOf(future)).getCause();
    }

    public static DeadlineException assertPassed(DeadlineException.Kind kind, Future<?> future) {
        DeadlineException passed = assertInstanceOf(DeadlineException.class, failureOf(future));
        assertEquals(kind, passed.kind());
        return passed;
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

    /** The bytes that are in use after a full collection. */
    public static long heapInUse() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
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
        try {
            pools.forEach(ExecutorService::shutdownNow);
            gates.forEach(Gate::open);
            for (ExecutorService pool : pools) {
                assertTerminates(pool);
            }
        } finally {
            logs.forEach(CapturedLog::close);
        }
    }
}

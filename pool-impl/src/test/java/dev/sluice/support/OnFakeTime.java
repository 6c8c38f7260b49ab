package dev.sluice.support;

import static dev.sluice.support.Fixture.PATIENCE;
import static dev.sluice.support.Fixture.eventually;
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
import dev.sluice.internal.util.Platform;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the tests of timers and of deadlines share: pools named "p", of one thread unless told, on a fake clock. */
public abstract class OnFakeTime {

    protected static final Duration MINUTE = Duration.ofMinutes(1);
    protected static final Duration HOUR = Duration.ofHours(1);

    @RegisterExtension
    protected final Fixture fixture = new Fixture();

    protected final Error noThread = new OutOfMemoryError("unable to create native thread");
    protected final FakeClock clock = new FakeClock();
    protected final RecordingThreads threads = new RecordingThreads();
    protected final CapturedLog log = new CapturedLog();

    /** While this is set, the pools' new threads fail to start. */
    protected volatile boolean outOfThreads;

    private final Map<String, Duration> sleeps = new ConcurrentHashMap<>();

    /** The fake clock ends no sleep by itself, so a wrong length shows only in what was asked for. */
    private final class Recorder implements Platform {
        @Override
        public void park(Object blocker, long nanos) {
            sleeps.put(Thread.currentThread().getName(), Duration.ofNanos(nanos));
            clock.park(blocker, nanos);
        }

        @Override
        public long nanoTime() {
            return clock.nanoTime();
        }

        @Override
        public void unpark(Thread thread) {
            clock.unpark(thread);
        }

        @Override
        public void yieldNow() {
            clock.yieldNow();
        }

        @Override
        public boolean canSpin() {
            return false;
        }
    }

    @AfterEach
    protected final void releaseLog() {
        log.close();
    }

    protected final Pool pool(UnaryOperator<Sluice.Builder> settings) {
        return fixture.build(settings.apply(builder()));
    }

    protected final ScheduledPool scheduled(UnaryOperator<Sluice.Builder> settings) {
        return fixture.manage(settings.apply(builder()).buildScheduled());
    }

    protected final ScheduledPool scheduled() {
        return scheduled(builder -> builder);
    }

    private Sluice.Builder builder() {
        ThreadFactory factory = body -> !outOfThreads
                ? threads.newThread(body)
                : new Thread(body) {
                    @Override
                    public synchronized void start() {
                        throw noThread;
                    }
                };
        return Internals.builder("p", new Recorder(), 4).threads(1).threadFactory(factory);
    }

    /** How long the named thread last asked to sleep for; a day if it has not slept. */
    protected final Duration lastSleep(String threadName) {
        return sleeps.getOrDefault(threadName, Duration.ofDays(1));
    }

    protected final long alive(String threadName) {
        return threads.alive().stream()
                .filter(thread -> thread.getName().equals(threadName))
                .count();
    }

    /** Lets time pass until the named thread has gone. */
    protected final void outwait(String threadName) {
        eventually().until(() -> {
            clock.advance(Duration.ofSeconds(1));
            return alive(threadName) == 0;
        });
    }

    protected static void assertTerminates(ExecutorService pool) throws InterruptedException {
        assertTrue(pool.awaitTermination(PATIENCE.toSeconds(), SECONDS), () -> "did not terminate: " + pool);
    }

    /** A future's own timeout would be on the fake clock, and so never pass. */
    protected static <T> T resultOf(Future<T> future) throws InterruptedException, ExecutionException {
        eventually().until(future::isDone);
        return future.get();
    }

    protected static Throwable failureOf(Future<?> future) {
        return assertThrows(ExecutionException.class, () -> resultOf(future)).getCause();
    }

    protected static DeadlineException assertPassed(DeadlineException.Kind kind, Future<?> future) {
        DeadlineException passed = assertInstanceOf(DeadlineException.class, failureOf(future));
        assertEquals(kind, passed.kind());
        return passed;
    }
}

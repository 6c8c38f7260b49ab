package dev.sluice.examples.hosts;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.SluiceExecutor;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolListener;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs each test on both faces, with a pool whose workers can be recognised and held. */
@ParameterizedClass
@EnumSource(Face.class)
abstract class PoolFixture {

    static final int PATIENCE_SECONDS = 30;

    final CountDownLatch release = new CountDownLatch(1);
    private final Semaphore held = new Semaphore(0);
    private final Set<Thread> workers = ConcurrentHashMap.newKeySet();

    @Parameter
    Face face;

    /** What the host is given. */
    ThreadPoolExecutor executor;

    /** The same pool, for its statistics. */
    Pool pool;

    void createPool(int threads, int capacity) {
        executor = face.create(threads, capacity);
        pool = ((SluiceExecutor) executor).asPool();
        pool.addListener(new PoolListener() {
            @Override
            public void threadStarted(Thread thread) {
                workers.add(thread);
            }
        });
    }

    @AfterEach
    void endPool() throws InterruptedException {
        release.countDown();
        executor.shutdownNow();
        assertTrue(executor.awaitTermination(PATIENCE_SECONDS, SECONDS));
    }

    boolean isOnWorker() {
        return workers.contains(Thread.currentThread());
    }

    /** Keeps this thread until {@link #release} opens. */
    void hold() {
        held.release();
        Uninterruptibles.awaitUninterruptibly(release);
    }

    /** Waits for one more thread to reach {@link #hold}. */
    void awaitHeld() throws InterruptedException {
        assertTrue(held.tryAcquire(PATIENCE_SECONDS, SECONDS), "no worker took the task");
    }

    void occupy(Executor through) throws InterruptedException {
        through.execute(this::hold);
        awaitHeld();
    }

    static ConditionFactory await() {
        return Awaitility.await().pollInterval(Duration.ofMillis(5)).atMost(PATIENCE_SECONDS, SECONDS);
    }
}

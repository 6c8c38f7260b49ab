package dev.sluice.batch;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.eventually;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.reflect.Reflection;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.sluice.Internals;
import dev.sluice.api.Completions;
import dev.sluice.api.Pool;
import dev.sluice.internal.util.Platform;
import dev.sluice.support.Fixture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** How long a wake-up that throws is retried. */
class WakeUpRetryTest {
    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final AtomicInteger calls = new AtomicInteger();
    private final AtomicInteger handled = new AtomicInteger();
    private final AtomicReference<Thread> lastCaller = new AtomicReference<>();

    @Test
    void retriesGoOnUntilTheWakeUpWorks() {
        Completions loop = postDrainedByWakeUp(pool(NOTHING), 1_000);

        eventually().until(() -> handled.get() == 1);
        assertEquals(1_001, calls.get());
        assertEquals(0, loop.pending());
    }

    @Test
    void queueThatOnlyItsWakeUpRefersToSurvivesAFewFailures() {
        postDrainedByWakeUp(pool(System::gc), 4);

        eventually().until(() -> handled.get() == 1);
    }

    @Test
    void retriesEndWithAQueueThatNobodyCanReach() {
        postDrainedByWakeUp(pool(NOTHING), Integer.MAX_VALUE);
        eventually().until(() -> calls.get() > 1);

        eventually().until(() -> {
            System.gc();
            return !lastCaller.get().isAlive();
        });
    }

    @Test
    void retriesEndWithThePool() {
        Pool pool = pool(NOTHING);
        Completions loop = postDrainedByWakeUp(pool, Integer.MAX_VALUE);
        eventually().until(() -> calls.get() > 1);

        pool.shutdown();

        eventually().until(() -> !lastCaller.get().isAlive());
        assertEquals(1, loop.pending());
    }

    /** A pool whose timed parks run {@code duringPause}, and then last only a moment. */
    private Pool pool(Runnable duringPause) {
        Platform hurried = Reflection.newProxy(Platform.class, (proxy, method, args) -> {
            if (method.getName().equals("park") && (long) args[1] != Platform.FOREVER) {
                duringPause.run();
                args[1] = 1_000L;
            }
            return method.invoke(Platform.system(), args);
        });
        return fixture.build(Internals.builder("p", hurried, 4).threads(1));
    }

    /** Posts one task to a queue whose wake-up throws {@code failures} times, and then drains it. */
    @CanIgnoreReturnValue
    private Completions postDrainedByWakeUp(Pool pool, int failures) {
        AtomicReference<Completions> loop = new AtomicReference<>();
        loop.set(pool.completions(1, () -> {
            lastCaller.set(Thread.currentThread());
            if (calls.incrementAndGet() <= failures) {
                throw new IllegalStateException("the loop is busy");
            }
            loop.get().drain();
        }));
        var unused = loop.get().post(() -> 1, (result, failure) -> handled.addAndGet(result));
        return loop.get();
    }
}

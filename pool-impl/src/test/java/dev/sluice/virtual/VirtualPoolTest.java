package dev.sluice.virtual;

import static dev.sluice.api.Priority.LOW;
import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.PATIENCE;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static dev.sluice.support.Fixture.inBackground;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.Growth;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.ScheduledPool;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Pools that were built with {@code virtualThreads()}. */
class VirtualPoolTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private static Sluice.Builder virtual() {
        return Sluice.builder("v").virtualThreads();
    }

    private static boolean onVirtualThread() throws ReflectiveOperationException {
        return (Boolean) Thread.class.getMethod("isVirtual").invoke(Thread.currentThread());
    }

    @Test
    @EnabledForJreRange(maxVersion = 20)
    void beforeJava21TheErrorSaysWhatIsNeeded() {
        assertMentions(
                assertThrows(UnsupportedOperationException.class, VirtualPoolTest::virtual),
                "Java 21",
                "this is Java " + Runtime.version().feature());
    }

    @Test
    @EnabledForJreRange(minVersion = 21)
    void threadsAreVirtualNamedAndInheritNothing() throws Exception {
        Pool pool = fixture.build(virtual());
        ThreadLocal<String> inheritable = new InheritableThreadLocal<>();
        List<Object> seen = inBackground(() -> {
                    inheritable.set("the submitter's");
                    Thread.currentThread().setContextClassLoader(new ClassLoader() {});
                    return pool.submit(() -> Arrays.<Object>asList(
                                    onVirtualThread(),
                                    Thread.currentThread().getName(),
                                    inheritable.get(),
                                    Thread.currentThread().getContextClassLoader()))
                            .get();
                })
                .get();

        assertEquals(Arrays.asList(true, "v-1", null, Thread.currentThread().getContextClassLoader()), seen);
        assertEquals(0, pool.config().coreThreads());
        assertEquals(10_000, pool.config().maxThreads());
        assertEquals(65_536, pool.config().queueCapacity());
        assertEquals(Growth.THREADS_FIRST, pool.config().growth());
    }

    @Test
    @EnabledForJreRange(minVersion = 21)
    void theCapIsReachedThenTheQueueFillsThenTasksAreRejected() throws Exception {
        Pool pool = fixture.build(virtual().maxThreads(3).queueCapacity(1));
        Gate gate = fixture.occupy(pool, 3);
        Future<Integer> queued = pool.submit(() -> 1);

        assertMentions(
                assertThrows(RejectedExecutionException.class, () -> pool.execute(NOTHING)), "3 of 3 threads busy");
        assertEquals(List.of(3, 1), List.of(pool.stats().active(), pool.stats().queued()));
        gate.open();
        assertEquals(1, queued.get());
        awaitIdle(pool);
        assertEquals(
                List.of(4L, 1L), List.of(pool.stats().completed(), pool.stats().rejected()));
    }

    @Test
    @EnabledForJreRange(minVersion = 21)
    void aThreadLocalEndsWithItsTask() throws Exception {
        Pool pool = fixture.build(virtual().maxThreads(1));
        ThreadLocal<String> local = new ThreadLocal<>();

        pool.execute(() -> local.set("left behind"));

        assertNull(pool.submit(local::get).get());
    }

    @Test
    @EnabledForJreRange(minVersion = 21)
    void lanesKeysPrioritiesAndTimersRunOnThem() throws Exception {
        ScheduledPool pool = fixture.manage(virtual().priorities().buildScheduled());
        Lane lane = pool.lane("l", settings -> settings.threads(2).queueCapacity(0));
        Callable<Boolean> probe = VirtualPoolTest::onVirtualThread;
        assertTrue(lane.submit(probe).get());
        Gate gate = fixture.occupy(lane, 2);

        assertFalse(lane.tryExecute(NOTHING));
        assertTrue(pool.priority(LOW).submit(probe).get());
        assertTrue(pool.keyed("k", keys -> {}).submit("key", probe).get());
        assertTrue(pool.schedule(probe, 1, MILLISECONDS).get());
        lane.shutdownNow();
        assertTrue(lane.awaitTermination(PATIENCE));
        assertEquals(2, gate.interrupts());
    }

    @Test
    @Tag("slow")
    @EnabledForJreRange(minVersion = 21)
    void aHundredThousandTasksRunAtOnce() throws Exception {
        int tasks = 100_000;
        Pool pool = fixture.build(virtual().maxThreads(tasks).queueCapacity(0));
        Gate gate = fixture.gate();
        for (int i = 0; i < tasks; i++) {
            pool.execute(gate);
        }
        gate.awaitArrivals(tasks);

        assertEquals(tasks, pool.stats().active());
        assertFalse(pool.tryExecute(NOTHING));
        gate.open();
        pool.close();
        assertEquals(tasks, pool.stats().completed());
        assertEquals(tasks, pool.stats().threadsRetired());
    }

    @Test
    @EnabledForJreRange(minVersion = 21)
    void aThreadFactoryIsRejected() {
        Sluice.Builder builder = virtual().threadFactory(Thread::new);

        assertMentions(
                assertThrows(IllegalArgumentException.class, builder::build), "threadFactory", "virtualThreads()");
    }

    @Test
    @EnabledForJreRange(minVersion = 21)
    void aBusyPoolLetsOtherVirtualThreadsRun() throws Exception {
        int carriers = Runtime.getRuntime().availableProcessors();
        Pool busy = fixture.build(Sluice.builder("busy").virtualThreads().threads(carriers));
        Pool other = fixture.build(Sluice.builder("other").virtualThreads());
        Runnable endless = new Runnable() {
            @Override
            public void run() {
                busy.tryExecute(this);
            }
        };
        busy.pause();
        for (int i = 0; i < 1_000; i++) {
            busy.execute(endless);
        }
        busy.resume();
        eventually()
                .until(() -> busy.stats().threads() == carriers && busy.stats().completed() > 100_000);

        assertEquals("ran", other.submit(() -> "ran").get(PATIENCE.toSeconds(), SECONDS));
    }

    /** Submitters that only yielded while a worker was starting could keep that worker off the carriers for good. */
    @Test
    @EnabledForJreRange(minVersion = 21)
    void aFullPoolKeepsGoingWhenItsSubmittersAreVirtualToo() throws Exception {
        Pool pool = fixture.build(virtual().threads(4).queueCapacity(4).onReject(RejectHandler.block()));
        Pool submitters = fixture.build(Sluice.builder("submitters").virtualThreads());
        Callable<Object> submitMany = () -> {
            for (int i = 0; i < 500; i++) {
                pool.submit(NOTHING).get();
            }
            return null;
        };

        submitters.invokeAll(Collections.nCopies(200, submitMany));

        assertEquals(100_000, pool.stats().completed());
    }
}

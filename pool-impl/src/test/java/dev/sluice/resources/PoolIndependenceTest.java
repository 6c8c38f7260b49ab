package dev.sluice.resources;

import static dev.sluice.support.Fixture.HOUR;
import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.awaitCollected;
import static dev.sluice.support.Fixture.eventually;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;

import dev.sluice.Sluice;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Pool;
import dev.sluice.api.ScheduledPool;
import dev.sluice.support.Fixture;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A pool does not depend on the thread that built it, and its helper threads do not keep it alive. */
class PoolIndependenceTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    /** Calls it on a daemon thread, which has ended by the time this returns. */
    private static <T> T onThreadIn(ThreadGroup group, Callable<T> call) throws Exception {
        FutureTask<T> task = new FutureTask<>(call);
        Thread thread = new Thread(group, task);
        thread.setDaemon(true);
        thread.start();
        thread.join();
        return task.get();
    }

    @Test
    @SuppressWarnings("removal") // On Java 17, a daemon group is destroyed with its last thread.
    void poolOutlivesTheThreadGroupOfItsBuilder() throws Exception {
        ThreadGroup group = new ThreadGroup("request");
        group.setDaemon(true);
        ScheduledPool pool =
                fixture.manage(onThreadIn(group, () -> Sluice.builder("p").buildScheduled()));

        assertEquals("ran", pool.schedule(() -> "ran", 1, MILLISECONDS).get());
    }

    @Test
    void threadsTakeNothingFromTheBuilderOrItsGroup() throws Exception {
        ThreadGroup group = new ThreadGroup("background");
        group.setMaxPriority(Thread.MIN_PRIORITY);
        InheritableThreadLocal<String> user = new InheritableThreadLocal<>();
        ScheduledPool pool = fixture.manage(onThreadIn(group, () -> {
            user.set("builder");
            ScheduledPool built = Sluice.builder("humble")
                    .threads(1)
                    .watchTasksLongerThan(HOUR)
                    .buildScheduled();
            var unused = built.schedule(NOTHING, HOUR);
            built.execute(NOTHING);
            return built;
        }));

        assertEquals(0, group.activeCount());
        assertEquals(
                List.of(Thread.NORM_PRIORITY, Thread.NORM_PRIORITY, Thread.NORM_PRIORITY),
                fixture.threadsNamed("humble-").stream()
                        .map(Thread::getPriority)
                        .toList());
        assertFalse(pool.submit(Thread::currentThread).get().isDaemon());
        assertNull(pool.submit(user::get).get());
    }

    private ClassLoader loaderOfPoolBuiltUnder(ClassLoader loader) throws Exception {
        Pool pool = onThreadIn(null, () -> {
            Thread.currentThread().setContextClassLoader(loader);
            return fixture.build(Sluice.builder("p"));
        });
        return pool.submit(Thread::currentThread).get().getContextClassLoader();
    }

    @Test
    void workersHaveTheApplicationsClassLoaderWhicheverThreadBuiltThePool() throws Exception {
        ClassLoader application = new ClassLoader() {};

        assertSame(application, loaderOfPoolBuiltUnder(application));
        assertSame(Sluice.class.getClassLoader(), loaderOfPoolBuiltUnder(null));
        assertSame(Sluice.class.getClassLoader(), loaderOfPoolBuiltUnder(ClassLoader.getPlatformClassLoader()));
    }

    @Test
    void unreferencedPoolWithNoWorkIsCollectedAndItsThreadsExit() throws Exception {
        awaitCollected(usedAndUnreferenced());

        eventually().until(() -> fixture.threadsNamed("unreferenced-").isEmpty());
    }

    private static WeakReference<Pool> usedAndUnreferenced() throws Exception {
        List<Pool> owner = new CopyOnWriteArrayList<>();
        ScheduledPool pool = Sluice.builder("unreferenced")
                .coreThreads(0)
                .maxThreads(1)
                .keepAlive(Duration.ofMillis(1))
                .watchTasksLongerThan(Duration.ofSeconds(1))
                .watchSaturationLongerThan(HOUR)
                .stopOnExit(HOUR)
                .threadFactory(body -> new Thread(body, "unreferenced-" + owner.size()))
                .buildScheduled();
        owner.add(pool);
        pool.submitWithin(Deadlines.running(HOUR), () -> "ran").get();
        pool.submitWithin(Deadlines.inQueue(HOUR), () -> "ran").get();
        pool.schedule(NOTHING, HOUR).cancel(false);
        pool.lane("lane", settings -> {}).submit(NOTHING).get();
        return new WeakReference<>(pool);
    }
}

package dev.sluice.dropin;

import static dev.sluice.support.Fixture.PATIENCE;
import static dev.sluice.support.Fixture.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.support.Fixture;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The base of the tests of what {@link ThreadPoolExecutor} documents. Each also runs on the JDK's own pool, which shows
 * that it reads the documentation correctly.
 */
abstract class Contract {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    ThreadPoolExecutor pool(Subject subject, int core, int max) {
        return fixture.manage(subject.type().create(core, max, subject.queues().get()));
    }

    ThreadPoolExecutor subclass(Subject subject, int threads, Overrides overrides) {
        return fixture.manage(
                subject.type().subclass(threads, threads, subject.queues().get(), overrides));
    }

    /** Takes one thread until the job is released. */
    static Job hold(Executor pool) throws InterruptedException {
        return execute(pool, Job.held()).awaitStart();
    }

    static Job execute(Executor pool, Job job) {
        pool.execute(job);
        return job;
    }

    static List<Job> enqueue(Executor pool, int count) {
        List<Job> jobs = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            jobs.add(execute(pool, Job.quick()));
        }
        return jobs;
    }

    /** Fills the bounded queue of a pool whose threads are all held. */
    static List<Job> fill(ThreadPoolExecutor pool) {
        return enqueue(pool, pool.getQueue().remainingCapacity());
    }

    static void finish(ExecutorService pool) throws InterruptedException {
        pool.shutdown();
        awaitEnd(pool);
    }

    static void awaitEnd(ExecutorService pool) throws InterruptedException {
        assertTrue(pool.awaitTermination(PATIENCE.toSeconds(), SECONDS), () -> "did not terminate: " + pool);
    }

    static void assertSettlesAt(int expected, IntSupplier actual) {
        eventually().untilAsserted(() -> assertEquals(expected, actual.getAsInt()));
    }

    static void assertRuns(int times, List<Job> jobs) {
        jobs.forEach(job -> assertEquals(times, job.runs(), job::toString));
    }
}

package dev.sluice.stress.soak;

import static com.google.common.base.Verify.verify;
import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.Growth;
import dev.sluice.api.PoolConfig;
import java.util.concurrent.CountDownLatch;

/** Checks that the chaos has left a pool on a {@code SluiceQueue} all of its room and all of its threads. */
final class RoomCheck {
    private static final int MOST_QUEUED = 500;

    private RoomCheck() {}

    /** Fills a pool that is at rest with tasks that wait, and hangs unless enough of them get a thread. */
    static RecordTable run(Fixture fixture) throws InterruptedException {
        if (fixture.plan().interferences().contains(Plan.Interference.ADAPT)) { // Neither may leave a trace.
            fixture.pool()
                    .reconfigure(settings -> settings.adaptive(AdaptiveMode.OFF).maxWait(null));
        }
        PoolConfig config = fixture.pool().config();
        int room = config.maxThreads() + Math.min(config.queueCapacity(), MOST_QUEUED);
        boolean reachesMax = config.growth() == Growth.THREADS_FIRST || config.queueCapacity() <= MOST_QUEUED;
        CountDownLatch started = new CountDownLatch(reachesMax ? config.maxThreads() : config.coreThreads());
        CountDownLatch gate = new CountDownLatch(1);
        RecordTable table = new RecordTable(room);
        for (int i = 0; i < room; i++) {
            Job job = requireNonNull(Job.issue(fixture, table, Job.Act.RETURN));
            boolean accepted = fixture.pool().tryExecute(() -> {
                started.countDown();
                Uninterruptibles.awaitUninterruptibly(gate);
                job.run();
            });
            verify(accepted, "a pool with room for %s tasks rejected one while it had %s", room, i);
        }
        started.await();
        gate.countDown();
        return table;
    }
}

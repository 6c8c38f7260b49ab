package dev.sluice.internal.keyed;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;

import dev.sluice.internal.queue.SegmentedQueue;
import dev.sluice.internal.wait.AdaptiveSpinner;
import dev.sluice.internal.wait.ScriptedPlatform;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** When tasks leave the incoming queue, and when a worker stands by. Users see these only as speed. */
class KeySchedulerTest {

    private final ScriptedPlatform platform = new ScriptedPlatform();
    private final AdaptiveSpinner spinner = new AdaptiveSpinner(platform);
    private final KeyInterner ids = new KeyInterner();
    private final KeyQueues queues =
            new KeyQueues(spinner, ids, new KeyOrder.ByTime(), false, new AtomicLong(), () -> {});
    private final SegmentedQueue<KeyedTask> incoming = new SegmentedQueue<>(Integer.MAX_VALUE, 32, platform);
    private final KeyScheduler scheduler = new KeyScheduler(incoming, queues, ids, spinner);

    private KeyedTask add(String key) {
        KeyedTask task = new KeyedTask(key);
        scheduler.addIncoming(task);
        return task;
    }

    @Test
    void oneWorkerNeedsNoKeyQueue() {
        List<KeyedTask> tasks = List.of(add("a"), add("a"), add("b"), add("a"));

        KeyedTask running = scheduler.start();
        for (KeyedTask task : tasks) {
            assertSame(task, running);
            assertEquals(0, queues.all().size());
            running = scheduler.end(task, 0, true);
        }
        assertNull(running);
    }

    @Test
    void aSecondWorkerDistributesOnlyUntilItFindsAnotherKey() {
        List<KeyedTask> tasks = List.of(add("a"), add("a"), add("b"), add("c"));

        assertSame(tasks.get(0), scheduler.start());
        assertSame(tasks.get(2), scheduler.start());

        assertEquals(2, incoming.size());
        assertSame(tasks.get(1), scheduler.end(tasks.get(0), 0, true));
    }

    @Test
    void aLongSearchIsSplitOverSeveralHoldsOfTheLock() {
        IntStream.range(0, KeyScheduler.MAX_SEARCH + 1).forEach(i -> add("a"));
        KeyedTask other = add("b");
        scheduler.start();

        assertNull(scheduler.start());
        assertSame(other, scheduler.start());
    }

    @Test
    void slowTasksDistributeInProportionToTheirTime() {
        IntStream.range(0, 10).forEach(i -> add("a"));

        scheduler.distributeAfterSlowTasks(3 * KeyScheduler.NANOS_PER_DISTRIBUTED_TASK);

        assertEquals(7, incoming.size());
    }

    @Test
    void afterManyTinyTasksOnePauseCountsAsNoise() {
        for (int i = 0; i < 100; i++) {
            KeyedTask task = add("a");
            scheduler.start();
            scheduler.end(task, 0, false);
        }
        add("a");

        scheduler.distributeAfterSlowTasks(100 * KeyScheduler.NOISE_PER_TASK);
        assertEquals(1, incoming.size());
        scheduler.distributeAfterSlowTasks(100 * KeyScheduler.NOISE_PER_TASK);
        assertEquals(0, incoming.size());
    }

    @Test
    void aWorkerStandsByOnlyIfItOftenTookALockThatAnotherTookToo() {
        int many = KeyScheduler.MANY_ENDS;
        for (int i = 0; i <= many; i++) {
            KeyedTask task = add("a");
            scheduler.start();
            scheduler.end(task, 0, false);
        }

        scheduler.standByIfContended(0, many + 1);
        scheduler.standByIfContended(0, many - 1);
        assertEquals(0, platform.spins.size());
        scheduler.standByIfContended(0, many);
        assertEquals(1, platform.spins.size());
    }
}

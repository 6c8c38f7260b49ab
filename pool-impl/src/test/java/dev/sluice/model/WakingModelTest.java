package dev.sluice.model;

import static dev.sluice.model.ModelChecker.explore;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import dev.sluice.SluiceQueue;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Nobody sleeps on a {@link SluiceQueue} beside what it waits for. A lost wake-up shows as a hang. */
@Timeout(ModelChecker.TIMEOUT_SECONDS)
class WakingModelTest {

    @Test
    void producerAndConsumerWakeEachOther() throws Exception {
        explore(400, stage -> passTwoElements(stage, 1));
    }

    @Test
    void handOffWakesBothSides() throws Exception {
        explore(400, stage -> passTwoElements(stage, 0));
    }

    @Test
    void wokenConsumerPassesOnTheSignalsThatItHeldBack() throws Exception {
        explore(300, stage -> {
            SluiceQueue<Integer> queue = stage.queue(2);
            stage.forkSleeper(queue::take);
            stage.forkSleeper(queue::take);

            queue.add(1);
            queue.add(2);
        });
    }

    @Test
    void wokenProducerPassesOnTheSignalsThatItHeldBack() throws Exception {
        explore(300, stage -> {
            SluiceQueue<Integer> queue = stage.queue(2);
            queue.add(1);
            queue.add(2);
            stage.forkSleeper(() -> queue.put(3));
            stage.forkSleeper(() -> queue.put(4));

            queue.remove(2);
            queue.remove();
        });
    }

    @Test
    void consumerThatTimesOutPassesOnItsSignal() throws Exception {
        explore(300, stage -> {
            SluiceQueue<Integer> queue = stage.queue(2);
            stage.forkSleeper(queue::take);

            stage.forkSleeper(() -> {
                if (queue.poll(1, SECONDS) != null) {
                    queue.add(2);
                }
            });

            stage.elapse(Duration.ofSeconds(1));
            queue.add(1);
        });
    }

    @Test
    void handOffAtTheMomentOfTimeoutIsTakenOrRefused() throws Exception {
        explore(300, stage -> {
            SluiceQueue<Integer> queue = stage.queue(0);
            AtomicReference<Integer> taken = new AtomicReference<>();
            stage.forkSleeper(() -> taken.set(queue.poll(1, SECONDS)));

            stage.elapse(Duration.ofSeconds(1));
            boolean accepted = queue.offer(1);
            stage.joinForks();
            assertEquals(accepted ? Integer.valueOf(1) : null, taken.get());
            assertNull(queue.peek());
        });
    }

    private static void passTwoElements(ModelRun stage, int capacity) throws InterruptedException {
        SluiceQueue<Integer> queue = stage.queue(capacity);
        stage.fork(() -> {
            queue.put(1);
            queue.put(2);
        });
        assertEquals(1, queue.take());
        assertEquals(2, queue.take());
    }
}

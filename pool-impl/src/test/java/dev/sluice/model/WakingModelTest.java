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

/** Nobody parks on a {@link SluiceQueue} beside what it waits for. A lost wake-up shows as a hang. */
@Timeout(ModelChecker.TIMEOUT_SECONDS)
class WakingModelTest {

    @Test
    void producerAndConsumerWakeEachOther() throws Exception {
        explore(400, model -> passTwoElements(model, 1));
    }

    @Test
    void handOffWakesBothSides() throws Exception {
        explore(400, model -> passTwoElements(model, 0));
    }

    @Test
    void wokenConsumerPassesOnTheSignalsThatItHeldBack() throws Exception {
        explore(300, model -> {
            SluiceQueue<Integer> queue = model.queue(2);
            model.forkParked(queue::take);
            model.forkParked(queue::take);

            queue.add(1);
            queue.add(2);
        });
    }

    @Test
    void wokenProducerPassesOnTheSignalsThatItHeldBack() throws Exception {
        explore(300, model -> {
            SluiceQueue<Integer> queue = model.queue(2);
            queue.add(1);
            queue.add(2);
            model.forkParked(() -> queue.put(3));
            model.forkParked(() -> queue.put(4));

            queue.remove(2);
            queue.remove();
        });
    }

    @Test
    void consumerThatTimesOutPassesOnItsSignal() throws Exception {
        explore(300, model -> {
            SluiceQueue<Integer> queue = model.queue(2);
            model.forkParked(queue::take);

            model.forkParked(() -> {
                if (queue.poll(1, SECONDS) != null) {
                    queue.add(2);
                }
            });

            model.elapse(Duration.ofSeconds(1));
            queue.add(1);
        });
    }

    @Test
    void handOffAtTheMomentOfTimeoutIsTakenOrRejected() throws Exception {
        explore(300, model -> {
            SluiceQueue<Integer> queue = model.queue(0);
            AtomicReference<Integer> taken = new AtomicReference<>();
            model.forkParked(() -> taken.set(queue.poll(1, SECONDS)));

            model.elapse(Duration.ofSeconds(1));
            boolean accepted = queue.offer(1);
            model.joinForks();
            assertEquals(accepted ? Integer.valueOf(1) : null, taken.get());
            assertNull(queue.peek());
        });
    }

    private static void passTwoElements(ModelRun model, int capacity) throws InterruptedException {
        SluiceQueue<Integer> queue = model.queue(capacity);
        model.fork(() -> {
            queue.put(1);
            queue.put(2);
        });
        assertEquals(1, queue.take());
        assertEquals(2, queue.take());
    }
}

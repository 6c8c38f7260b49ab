package dev.sluice.model;

import static dev.sluice.model.ModelChecker.explore;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sluice.api.Completions;
import dev.sluice.api.Pool;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A loop that drains only when it is woken handles each task once. */
@Timeout(ModelChecker.TIMEOUT_SECONDS)
class CompletionsModelTest {

    @Test
    void resultThatRacesADrainIsInItOrHasItsOwnWakeUp() throws Exception {
        explore(200, model -> {
            List<Runnable> tasks = new ArrayList<>();
            Pool pool = model.forwardingTo(tasks::add);
            AtomicInteger wakeUps = new AtomicInteger();
            AtomicInteger handled = new AtomicInteger();
            Completions loop = model.withoutPreemption(() -> pool.completions(2, wakeUps::incrementAndGet));
            model.withoutPreemption(() -> loop.post(() -> 1, (result, failure) -> handled.addAndGet(result)));
            model.withoutPreemption(() -> loop.post(() -> 10, (result, failure) -> handled.addAndGet(result)));
            model.withoutPreemption(Executors.callable(tasks.get(0)));
            model.fork(tasks.get(1)::run);
            int drained = loop.drain();
            model.joinForks();
            assertEquals(drained == 2 ? 1 : 2, wakeUps.get());
            assertEquals(2 - drained, loop.drain());
            assertEquals(11, handled.get());
        });
    }

    @Test
    void taskThatRacesItsCancelIsHandledOnce() throws Exception {
        explore(200, model -> {
            List<Runnable> tasks = new ArrayList<>();
            Pool pool = model.forwardingTo(tasks::add);
            AtomicInteger wakeUps = new AtomicInteger();
            AtomicInteger failures = new AtomicInteger();
            Completions loop = model.withoutPreemption(() -> pool.completions(1, wakeUps::incrementAndGet));
            Future<?> future = model.withoutPreemption(
                    () -> loop.post(() -> 1, (result, failure) -> failures.addAndGet(failure == null ? 0 : 1)));
            model.fork(tasks.get(0)::run);
            boolean cancelled = future.cancel(false);
            model.joinForks();
            assertEquals(1, wakeUps.get());
            assertEquals(1, loop.drain());
            assertEquals(cancelled ? 1 : 0, failures.get());
        });
    }
}

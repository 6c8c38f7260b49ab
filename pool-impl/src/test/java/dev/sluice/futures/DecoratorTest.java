package dev.sluice.futures;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.awaitIdle;
import static dev.sluice.support.Fixture.eventually;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.TaskDecorator;
import dev.sluice.support.Fixture;
import dev.sluice.support.RecordingThreads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.function.Executable;

class DecoratorTest {

    private static final ThreadLocal<String> CONTEXT = new ThreadLocal<>();

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final RecordingThreads factory = new RecordingThreads();

    private Sluice.Builder decorated(TaskDecorator decorator) {
        return Sluice.builder("p").threads(1).threadFactory(factory).decorator(decorator);
    }

    private static Runnable carryContext(Runnable task) {
        String submitters = CONTEXT.get();
        return () -> {
            String previous = CONTEXT.get();
            CONTEXT.set(submitters + " carried");
            try {
                task.run();
            } finally {
                CONTEXT.set(previous);
            }
        };
    }

    @Test
    void everyWayInIsDecoratedOnce() throws Exception {
        AtomicInteger decorations = new AtomicInteger();
        Pool pool = fixture.build(decorated(DecoratorTest::carryContext).decorator(task -> {
            decorations.incrementAndGet();
            return task;
        }));
        List<Callable<String>> read = List.of(CONTEXT::get);
        FutureTask<String> tried = new FutureTask<>(CONTEXT::get);
        CONTEXT.set("mine");

        assertTrue(pool.tryExecute(tried));
        List<String> seen = List.of(
                tried.get(),
                pool.submit(CONTEXT::get).get(),
                pool.supplyAsync(CONTEXT::get).get(),
                pool.invokeAll(read).get(0).get(),
                pool.invokeAny(read),
                CompletableFuture.supplyAsync(CONTEXT::get, pool).get(),
                new ExecutorCompletionService<String>(pool).submit(CONTEXT::get).get());

        assertEquals(Collections.nCopies(7, "mine carried"), seen);
        assertEquals(7, decorations.get());
    }

    @Test
    void underCallerRunsTheCallersContextIsRestored() throws Exception {
        Pool pool = fixture.build(
                decorated(DecoratorTest::carryContext).queueCapacity(0).onReject(RejectHandler.callerRuns()));
        fixture.occupy(pool, 1);
        CONTEXT.set("mine");

        assertEquals("mine carried", pool.submit(CONTEXT::get).get());
        assertEquals("mine", CONTEXT.get());
    }

    @Test
    void aDecoratorThatThrowsOrSkipsTheTaskFailsItsFuture() throws Exception {
        RuntimeException failure = new IllegalArgumentException("planned");
        Map<TaskDecorator, String> causes = Map.of(
                task -> {
                    throw failure;
                },
                "planned",
                task -> () -> {
                    throw failure;
                },
                "planned",
                task -> NOTHING,
                "without running the task",
                task -> null,
                "returned null");
        for (Map.Entry<TaskDecorator, String> entry : causes.entrySet()) {
            Pool pool = fixture.build(decorated(entry.getKey()));
            List<Callable<Integer>> tasks = List.of(() -> 1);

            Stream.<Executable>of(
                            pool.submit(NOTHING)::get,
                            pool.runAsync(NOTHING)::get,
                            pool.invokeAll(tasks).get(0)::get,
                            () -> pool.invokeAny(tasks))
                    .forEach(get -> assertMentions(
                            assertThrows(ExecutionException.class, get).getCause(), entry.getValue()));

            assertEquals(
                    List.of(4L, 4L), List.of(pool.stats().failed(), pool.stats().submitted()));
            assertEquals(0, pool.stats().threadsRetired());
        }
    }

    @Test
    void aSkippedTaskCannotBeRunLaterAndItsForeignFutureEnds() throws Exception {
        List<Runnable> kept = new ArrayList<>();
        Pool pool = fixture.build(decorated(task -> {
            kept.add(task);
            return NOTHING;
        }));
        AtomicBoolean ran = new AtomicBoolean();
        FutureTask<?> foreign = new FutureTask<>(NOTHING, true);

        pool.execute(() -> ran.set(true));
        pool.execute(foreign);
        awaitIdle(pool);
        kept.forEach(Runnable::run);

        assertFalse(ran.get());
        assertTrue(foreign.isCancelled());
        assertEquals(2, factory.uncaught.size());
    }

    @Test
    void aDecoratorSeesAFailureButCannotHideIt() {
        List<Throwable> seen = new CopyOnWriteArrayList<>();
        IOException failure = new IOException();
        Callable<Object> failing = () -> {
            throw failure;
        };
        Pool hiding = fixture.build(decorated(task -> () -> {
            try {
                task.run();
            } catch (CompletionException e) {
                seen.add(e.getCause());
            }
        }));

        for (Pool pool : List.of(hiding, fixture.build(decorated(task -> task)))) {
            assertSame(
                    failure,
                    assertThrows(ExecutionException.class, pool.submit(failing)::get)
                            .getCause());
        }
        assertEquals(List.of(failure), seen);
    }

    @Test
    void aDecoratedTaskIsRemovedProtectedAndHandedBackAsItself() throws Exception {
        Pool pool = fixture.build(
                decorated(DecoratorTest::carryContext).queueCapacity(2).onReject(RejectHandler.discardOldest()));
        fixture.occupy(pool, 1);
        FutureTask<?> foreign = new FutureTask<>(NOTHING, true);
        pool.execute(foreign);
        pool.execute(NOTHING);

        assertThrows(RejectedExecutionException.class, () -> pool.execute(NOTHING));
        assertTrue(((ThreadPoolExecutor) pool).remove(NOTHING));
        assertEquals(List.of(foreign), pool.shutdownNow());
    }

    @Test
    void aCompletableFuturesStagesRunInsideItsDecorator() throws Exception {
        ThreadLocal<String> user = new ThreadLocal<>();
        Pool pool = fixture.build(Sluice.builder("p").threads(1).decorator(task -> {
            String captured = user.get();
            return () -> {
                user.set(captured);
                try {
                    task.run();
                } finally {
                    user.remove();
                }
            };
        }));
        pool.pause();
        user.set("a");
        Future<String> chain = pool.supplyAsync(user::get)
                .thenApply(seen -> seen + user.get())
                .thenApplyAsync(seen -> seen + user.get(), pool);
        Future<String> handled = pool.<String>supplyAsync(() -> {
                    throw new IllegalStateException();
                })
                .exceptionally(failure -> user.get());
        pool.resume();

        eventually().until(() -> chain.isDone() && handled.isDone()); // A thread in get() may run a stage itself.
        assertEquals(List.of("aaa", "a"), List.of(chain.get(), handled.get()));
    }
}

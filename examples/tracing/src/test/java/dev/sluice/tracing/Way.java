package dev.sluice.tracing;

import static java.util.concurrent.TimeUnit.HOURS;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.SluiceExecutor;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The ways to give a pool a task. */
enum Way {
    EXECUTE,
    TRY_EXECUTE,
    SUBMIT_RUNNABLE,
    SUBMIT_WITH_RESULT,
    SUBMIT_CALLABLE,
    INVOKE_ALL,
    INVOKE_ALL_TIMED,
    INVOKE_ANY,
    INVOKE_ANY_TIMED,
    POOL_SUPPLY_ASYNC,
    POOL_RUN_ASYNC,
    COMPLETABLE_FUTURE;

    /** The agent wraps a lambda but marks an instance of a named class, so both need testing. */
    void submit(SluiceExecutor executor, Probe probe, boolean asLambda) throws Exception {
        Runnable runnable = asLambda ? probe::look : probe;
        Callable<String> callable = asLambda ? probe::look : probe;
        Supplier<String> supplier = asLambda ? probe::look : probe;
        switch (this) {
            case EXECUTE -> executor.execute(runnable);
            case TRY_EXECUTE -> assertTrue(executor.asPool().tryExecute(runnable));
            case SUBMIT_RUNNABLE -> executor.submit(runnable);
            case SUBMIT_WITH_RESULT -> executor.submit(runnable, "result");
            case SUBMIT_CALLABLE -> executor.submit(callable);
            case INVOKE_ALL -> executor.invokeAll(List.of(callable));
            case INVOKE_ALL_TIMED -> executor.invokeAll(List.of(callable), 1, HOURS);
            case INVOKE_ANY -> executor.invokeAny(List.of(callable));
            case INVOKE_ANY_TIMED -> executor.invokeAny(List.of(callable), 1, HOURS);
            case POOL_SUPPLY_ASYNC -> executor.asPool().supplyAsync(supplier);
            case POOL_RUN_ASYNC -> executor.asPool().runAsync(runnable);
            case COMPLETABLE_FUTURE -> CompletableFuture.supplyAsync(supplier, executor);
        }
    }
}

package dev.sluice.stress.soak;

import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.Rejection;
import java.time.Duration;
import java.util.concurrent.ThreadPoolExecutor;

/** The reject handlers that a round can use: Sluice's, the JDK's, and a user's own of each sort. */
enum Handler {
    ABORT,
    CALLER_RUNS,
    DISCARD,
    DISCARD_OLDEST,
    BLOCK,
    BLOCK_BRIEFLY,
    FORWARD,
    WAIT_THEN_RUN,
    JDK_ABORT,
    JDK_CALLER_RUNS,
    JDK_DISCARD,
    JDK_DISCARD_OLDEST,
    JDK_USERS_OWN;

    private static final Duration BRIEFLY = Duration.ofNanos(50_000);

    void install(Pool pool, ThreadPoolExecutor executor) {
        switch (this) {
            case ABORT -> set(pool, RejectHandler.abort());
            case CALLER_RUNS -> set(pool, RejectHandler.callerRuns());
            case DISCARD -> set(pool, RejectHandler.discard());
            case DISCARD_OLDEST -> set(pool, RejectHandler.discardOldest());
            case BLOCK -> set(pool, RejectHandler.block());
            case BLOCK_BRIEFLY -> set(pool, RejectHandler.block(BRIEFLY));
            case FORWARD -> set(pool, rejection -> rejection.forwardTo(Handler::runForwarded));
            case WAIT_THEN_RUN -> set(pool, Handler::waitThenRun);
            case JDK_ABORT -> executor.setRejectedExecutionHandler(new ThreadPoolExecutor.AbortPolicy());
            case JDK_CALLER_RUNS -> executor.setRejectedExecutionHandler(new ThreadPoolExecutor.CallerRunsPolicy());
            case JDK_DISCARD -> executor.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
            case JDK_DISCARD_OLDEST ->
                executor.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardOldestPolicy());
            case JDK_USERS_OWN -> executor.setRejectedExecutionHandler((task, from) -> runForwarded(task));
        }
    }

    boolean discards() {
        return this == DISCARD || this == DISCARD_OLDEST || isSilentJdkPolicy();
    }

    boolean forwards() {
        return this == FORWARD || this == JDK_USERS_OWN;
    }

    /** Whether a worker may meet this handler: it neither waits for ever nor runs the task there. */
    boolean suitsWorkers() {
        return this != BLOCK && this != CALLER_RUNS && this != WAIT_THEN_RUN && this != JDK_CALLER_RUNS && !forwards();
    }

    /** On a {@code SluiceExecutor} these discard any future, as the JDK's do. Caller-runs discards after a shutdown. */
    boolean isSilentJdkPolicy() {
        return this == JDK_DISCARD || this == JDK_DISCARD_OLDEST || this == JDK_CALLER_RUNS;
    }

    private static void set(Pool pool, RejectHandler handler) {
        pool.reconfigure(settings -> settings.onReject(handler));
    }

    private static void waitThenRun(Rejection rejection) {
        if (!rejection.awaitRoom(BRIEFLY)) {
            rejection.runInCaller();
        }
    }

    private static void runForwarded(Runnable task) {
        Caller.current().runAs(Fact.FORWARDED, task);
    }
}

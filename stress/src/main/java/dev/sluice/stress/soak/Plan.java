package dev.sluice.stress.soak;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * What one round does, all drawn from its seed. Each round leaves most kinds of trouble out, because one kind can hide
 * another: a resize, say, wakes the worker whose wake-up was lost.
 *
 * @param flood whether this is a long run of mostly plain tasks, as it is for every odd seed
 * @param jdkFace whether the pool is a {@code SluiceExecutor}
 * @param chaosUntil the share of the tasks that are submitted before the chaos stops and the finale begins
 */
record Plan(
        long seed,
        boolean flood,
        boolean jdkFace,
        QueueKind queue,
        int submitters,
        int tasksEach,
        List<Handler> handlers,
        List<Way> ways,
        List<Job.Act> acts,
        List<Trouble> troubles,
        List<FactoryFault> factoryFaults,
        boolean decorated,
        boolean timed,
        double chaosUntil,
        Finale finale) {

    /** The ways to submit. */
    enum Way {
        EXECUTE,
        TRY_EXECUTE,
        SUBMIT_CALLABLE,
        SUBMIT_RUNNABLE,
        SUBMIT_THROUGH_POOL,
        SUPPLY_ASYNC,
        RUN_ASYNC,
        INVOKE_ALL,
        INVOKE_ALL_TIMED,
        INVOKE_ANY,
        INVOKE_ANY_TIMED,
        COMPLETABLE_FUTURE,
        COMPLETION_SERVICE
    }

    /** What is done to a pool while it works. */
    enum Trouble {
        RESIZE,
        USE_JDK_SETTERS,
        CHANGE_HANDLER,
        CANCEL,
        CANCEL_AND_INTERRUPT,
        REMOVE,
        PURGE,
        INTERRUPT_SUBMITTER,
        TOGGLE_TIMING,
        AWAIT_IDLE,
        AWAIT_FUTURE,
        PRESTART,
        READ_STATS
    }

    enum FactoryFault {
        RETURN_NULL,
        THROW,
        RETURN_STARTED,
        FAIL_TO_START
    }

    enum Finale {
        /** Waits for every accepted task without touching the pool, so that a stranded one shows as a hang. */
        WATCH,
        AWAIT_IDLE,
        // The rest come while tasks are still being submitted.
        SHUTDOWN,
        SHUTDOWN_NOW,
        SHUTDOWN_THEN_NOW,
        CLOSE
    }

    private static final int FLOOD_TASKS = 4_000_000;
    private static final List<Handler> FLOOD_HANDLERS =
            List.of(Handler.BLOCK, Handler.CALLER_RUNS, Handler.WAIT_THEN_RUN, Handler.JDK_CALLER_RUNS);

    static Plan draw(long seed) {
        Dice dice = new Dice(seed);
        boolean flood = (seed & 1) == 1;
        boolean jdkFace = dice.oneIn(3);
        QueueKind queue = dice.oneIn(flood ? 12 : 2) ? dice.pick(List.of(QueueKind.values())) : QueueKind.SLUICE;
        int submitters = 1 + dice.below(flood ? 4 : 8);
        // An unbounded queue may come to hold a whole flood, which has to fit a small heap.
        int floodTasks = queue == QueueKind.SLUICE ? FLOOD_TASKS : FLOOD_TASKS / 20;
        List<Handler> handlers = dice.some(flood ? FLOOD_HANDLERS : List.of(Handler.values()), 1, 3);

        List<Way> ways = new ArrayList<>(List.of(Way.values()));
        if (queue == QueueKind.DELAY) {
            ways.retainAll(List.of(Way.EXECUTE, Way.TRY_EXECUTE));
        } else if (jdkFace && handlers.stream().anyMatch(Handler::isSilentJdkPolicy)) {
            ways.removeAll(List.of(Way.COMPLETABLE_FUTURE, Way.COMPLETION_SERVICE));
        }
        return new Plan(
                seed,
                flood,
                jdkFace,
                queue,
                submitters,
                flood ? floodTasks / submitters : 2 << dice.below(10),
                handlers,
                dice.some(ways, 1, 5),
                dice.some(List.of(Job.Act.values()), 1, 4),
                dice.some(List.of(Trouble.values()), flood ? 3 : 0, 8),
                dice.oneIn(3) ? dice.some(List.of(FactoryFault.values()), 1, 4) : List.of(),
                !jdkFace && queue != QueueKind.DELAY && dice.oneIn(flood ? 12 : 3),
                dice.oneIn(flood ? 12 : 3),
                (flood ? 80 + dice.below(20) : dice.below(100)) / 100.0,
                dice.oneIn(3) ? Finale.WATCH : dice.pick(List.of(Finale.values())));
    }

    /** When submitters stop early, so that a slow mix of settings cannot take up the whole soak. */
    Duration timeLimit() {
        return Duration.ofMillis(flood && queue == QueueKind.SLUICE && !decorated && !timed ? 600 : 100);
    }

    boolean mayDrop() {
        return handlers.stream().anyMatch(Handler::drops);
    }

    /** As the JDK documents, a task then stays queued, with no thread, until something else starts one. */
    boolean mayQueueWithoutThreads() {
        return jdkFace && factoryFaults.contains(FactoryFault.RETURN_NULL);
    }
}

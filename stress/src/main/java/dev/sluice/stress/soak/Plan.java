package dev.sluice.stress.soak;

import dev.sluice.stress.QueueKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * What one round does, all drawn from its seed. Each round leaves most kinds of interference out, because one kind can hide
 * another: a resize, say, wakes the worker whose wake-up was lost.
 *
 * @param flood whether this is a long run of mostly plain tasks, as it is for every odd seed
 * @param constructed whether the pool is a {@code SluiceExecutor}
 * @param chaosUntil the share of the tasks that are submitted before the chaos stops and the stop begins
 */
record Plan(
        long seed,
        boolean flood,
        boolean constructed,
        QueueKind queue,
        int submitters,
        int tasksEach,
        List<Handler> handlers,
        List<Way> ways,
        List<Job.Act> acts,
        List<Interference> interferences,
        List<FactoryFault> factoryFaults,
        boolean decorated,
        boolean timed,
        double chaosUntil,
        StopMode stopMode,
        Set<Feature> features) {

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
        COMPLETION_SERVICE,
        SUBMIT_WITHIN,
        SUPPLY_WITHIN,
        // The rest take no lane, or bring an observer of their own.
        BY_KEY,
        SCHEDULE,
        REPEAT,
        FORK,
        POST
    }

    /** What a pool has beyond its own queue. */
    enum Feature {
        LANES,
        PRIORITIES,
        KEYS,
        HALTING_KEYS,
        TIMERS,
        TASK_DEADLINES,
        QUEUE_DEADLINE,
        RUN_DEADLINE,
        GROUPS,
        COMPLETIONS,
        VIRTUAL_THREADS
    }

    /** What is done to a pool while it works. */
    enum Interference {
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
        READ_STATS,
        PAUSE,
        CANCEL_QUEUED,
        END_CHILD,
        DUMP,
        /** Turns adaptive limits and {@code maxWait} on and off. */
        ADAPT,
        CALL_LIMITER
    }

    enum FactoryFault {
        RETURN_NULL,
        THROW,
        RETURN_STARTED,
        FAIL_TO_START
    }

    enum StopMode {
        /** Waits for every accepted task without touching the pool, so that a stranded one shows as a hang. */
        WATCH,
        AWAIT_IDLE,
        // The rest come while tasks are still being submitted.
        SHUTDOWN,
        SHUTDOWN_NOW,
        SHUTDOWN_THEN_NOW,
        CLOSE,
        STOP;

        boolean comesUnderLoad() {
            return this != WATCH && this != AWAIT_IDLE;
        }
    }

    private static final int FLOOD_TASKS = 4_000_000;
    private static final List<Handler> FLOOD_HANDLERS =
            List.of(Handler.BLOCK, Handler.CALLER_RUNS, Handler.WAIT_THEN_RUN, Handler.JDK_CALLER_RUNS);

    private static final Set<Feature> NEED_SOUND_THREADS =
            Set.of(Feature.TASK_DEADLINES, Feature.QUEUE_DEADLINE, Feature.RUN_DEADLINE, Feature.VIRTUAL_THREADS);

    static Plan draw(long seed) {
        SeededRandom random = new SeededRandom(seed);
        boolean flood = (seed & 1) == 1;
        boolean constructed = random.oneIn(3);
        QueueKind queue = random.oneIn(flood ? 12 : 3) ? random.pick(List.of(QueueKind.values())) : QueueKind.SLUICE;
        int submitters = 1 + random.below(flood ? 4 : 8);
        // An unbounded queue may come to hold a whole flood, which has to fit a small heap.
        int floodTasks = queue == QueueKind.SLUICE ? FLOOD_TASKS : FLOOD_TASKS / 20;
        List<Handler> handlers = random.some(flood ? FLOOD_HANDLERS : List.of(Handler.values()), 1, 3);

        Set<Feature> features = drawFeatures(random, flood, constructed, queue);
        StopMode stopMode = random.oneIn(3) ? StopMode.WATCH : random.pick(List.of(StopMode.values()));
        // A deadline whose thread cannot start fails its task before the task can note anything.
        boolean soundThreads = features.stream().anyMatch(NEED_SOUND_THREADS::contains);

        List<Way> ways = new ArrayList<>(EnumSet.range(Way.EXECUTE, Way.COMPLETION_SERVICE));
        if (stopMode == StopMode.STOP) {
            ways.remove(Way.COMPLETION_SERVICE); // No pool can end the future inside a wrapper that it cancels.
        }
        if (queue == QueueKind.DELAY) {
            ways.retainAll(List.of(Way.EXECUTE, Way.TRY_EXECUTE));
        } else if (constructed && handlers.stream().anyMatch(Handler::isSilentJdkPolicy)) {
            ways.removeAll(List.of(Way.COMPLETABLE_FUTURE, Way.COMPLETION_SERVICE));
        }
        List<Way> chosen = new ArrayList<>(random.some(ways, 1, 5));
        features.forEach(feature -> chosen.addAll(waysOf(feature)));
        return new Plan(
                seed,
                flood,
                constructed,
                queue,
                submitters,
                flood ? floodTasks / submitters : 2 << random.below(10),
                handlers,
                chosen,
                random.some(List.of(Job.Act.values()), 1, 4),
                random.some(List.of(Interference.values()), flood ? 3 : 0, 8),
                !soundThreads && random.oneIn(3) ? random.some(List.of(FactoryFault.values()), 1, 4) : List.of(),
                !constructed && queue != QueueKind.DELAY && random.oneIn(flood ? 12 : 3),
                random.oneIn(flood ? 12 : 3),
                (flood ? 80 + random.below(20) : random.below(100)) / 100.0,
                stopMode,
                features);
    }

    private static Set<Feature> drawFeatures(SeededRandom random, boolean flood, boolean constructed, QueueKind queue) {
        Set<Feature> features = EnumSet.noneOf(Feature.class);
        if (queue == QueueKind.DELAY || random.oneIn(flood ? 2 : 4)) {
            return features;
        }
        features.addAll(random.some(List.of(Feature.values()), 1, 8));
        if (queue != QueueKind.SLUICE) {
            features.removeAll(EnumSet.range(Feature.LANES, Feature.TIMERS));
        }
        if (constructed) {
            features.removeAll(Set.of(Feature.PRIORITIES, Feature.TIMERS, Feature.VIRTUAL_THREADS));
        }
        if (constructed || flood) {
            features.removeAll(Set.of(Feature.QUEUE_DEADLINE, Feature.RUN_DEADLINE));
        }
        if (Runtime.version().feature() < 21) {
            features.remove(Feature.VIRTUAL_THREADS);
        }
        return features;
    }

    private static List<Way> waysOf(Feature feature) {
        return switch (feature) {
            case KEYS, HALTING_KEYS -> List.of(Way.BY_KEY, Way.BY_KEY);
            case TIMERS -> List.of(Way.SCHEDULE, Way.REPEAT);
            case TASK_DEADLINES -> List.of(Way.SUBMIT_WITHIN, Way.SUPPLY_WITHIN);
            case GROUPS -> List.of(Way.FORK);
            case COMPLETIONS -> List.of(Way.POST, Way.POST);
            default -> List.of();
        };
    }

    boolean has(Feature feature) {
        return features.contains(feature);
    }

    boolean hasDeadlines() {
        return has(Feature.TASK_DEADLINES) || has(Feature.QUEUE_DEADLINE) || has(Feature.RUN_DEADLINE);
    }

    /** When submitters stop early, so that a slow mix of settings cannot take up the whole soak. */
    Duration timeLimit() {
        return Duration.ofMillis(flood && queue == QueueKind.SLUICE && !decorated && !timed ? 600 : 100);
    }

    boolean mayDiscard() {
        return handlers.stream().anyMatch(Handler::discards);
    }

    /** As the JDK documents, a task then stays queued, with no thread, until something else starts one. */
    boolean mayQueueWithoutThreads() {
        return constructed && factoryFaults.contains(FactoryFault.RETURN_NULL);
    }
}

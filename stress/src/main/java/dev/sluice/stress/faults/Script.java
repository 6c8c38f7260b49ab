package dev.sluice.stress.faults;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.sluice.stress.faults.Shape.Trait.ADAPTIVE;
import static dev.sluice.stress.faults.Shape.Trait.BLOCKING;
import static dev.sluice.stress.faults.Shape.Trait.BOUND_PER_KEY;
import static dev.sluice.stress.faults.Shape.Trait.CALLER_RUNS;
import static dev.sluice.stress.faults.Shape.Trait.CANCELS_TIMERS;
import static dev.sluice.stress.faults.Shape.Trait.CONSTRUCTED;
import static dev.sluice.stress.faults.Shape.Trait.DEADLINES;
import static dev.sluice.stress.faults.Shape.Trait.DECORATED;
import static dev.sluice.stress.faults.Shape.Trait.EVICTING;
import static dev.sluice.stress.faults.Shape.Trait.EXPIRING_THREADS;
import static dev.sluice.stress.faults.Shape.Trait.HALTING_KEYS;
import static dev.sluice.stress.faults.Shape.Trait.LANE_BOUND;
import static dev.sluice.stress.faults.Shape.Trait.ONE_THREAD;
import static dev.sluice.stress.faults.Shape.Trait.ON_LANE;
import static dev.sluice.stress.faults.Shape.Trait.PRIORITIES;
import static dev.sluice.stress.faults.Shape.Trait.TIMED;
import static dev.sluice.stress.faults.Shape.Trait.TIMERS;
import static dev.sluice.stress.faults.Shape.Trait.VIRTUAL_THREADS;
import static dev.sluice.stress.faults.Shape.Trait.WATCHED;
import static dev.sluice.stress.faults.Step.ADD_CAPACITY;
import static dev.sluice.stress.faults.Step.AWAIT_IDLE;
import static dev.sluice.stress.faults.Step.AWAIT_TERMINATION;
import static dev.sluice.stress.faults.Step.CANCEL;
import static dev.sluice.stress.faults.Step.CANCEL_GROUP;
import static dev.sluice.stress.faults.Step.CANCEL_QUEUED;
import static dev.sluice.stress.faults.Step.CLOSE;
import static dev.sluice.stress.faults.Step.CLOSE_LANE;
import static dev.sluice.stress.faults.Step.COMPOSE;
import static dev.sluice.stress.faults.Step.DRAIN;
import static dev.sluice.stress.faults.Step.DUMP;
import static dev.sluice.stress.faults.Step.EXECUTE;
import static dev.sluice.stress.faults.Step.EXECUTE_FAILING;
import static dev.sluice.stress.faults.Step.FIXED_DELAY_FAILING;
import static dev.sluice.stress.faults.Step.FIXED_RATE;
import static dev.sluice.stress.faults.Step.FORK;
import static dev.sluice.stress.faults.Step.FORK_FAILING;
import static dev.sluice.stress.faults.Step.GET;
import static dev.sluice.stress.faults.Step.GROW;
import static dev.sluice.stress.faults.Step.HELD;
import static dev.sluice.stress.faults.Step.INTERRUPT;
import static dev.sluice.stress.faults.Step.INVOKE_ALL;
import static dev.sluice.stress.faults.Step.INVOKE_ANY;
import static dev.sluice.stress.faults.Step.JOIN;
import static dev.sluice.stress.faults.Step.KEY_COMPOSE;
import static dev.sluice.stress.faults.Step.KEY_EXECUTE;
import static dev.sluice.stress.faults.Step.KEY_FAILING;
import static dev.sluice.stress.faults.Step.KEY_HELD;
import static dev.sluice.stress.faults.Step.KEY_PENDING;
import static dev.sluice.stress.faults.Step.KEY_RESUME;
import static dev.sluice.stress.faults.Step.KEY_SUBMIT;
import static dev.sluice.stress.faults.Step.MAP;
import static dev.sluice.stress.faults.Step.OPEN_LANE;
import static dev.sluice.stress.faults.Step.OTHER_KEY_SUPPLY;
import static dev.sluice.stress.faults.Step.OVERRUN_WITH_ACTION;
import static dev.sluice.stress.faults.Step.PAUSE;
import static dev.sluice.stress.faults.Step.POST;
import static dev.sluice.stress.faults.Step.PRESTART;
import static dev.sluice.stress.faults.Step.PURGE;
import static dev.sluice.stress.faults.Step.RELEASE;
import static dev.sluice.stress.faults.Step.REMOVE;
import static dev.sluice.stress.faults.Step.REST;
import static dev.sluice.stress.faults.Step.RESUME;
import static dev.sluice.stress.faults.Step.RUN_ASYNC;
import static dev.sluice.stress.faults.Step.RUN_HERE;
import static dev.sluice.stress.faults.Step.SCHEDULE;
import static dev.sluice.stress.faults.Step.SCHEDULE_DISTANT;
import static dev.sluice.stress.faults.Step.SETTLE;
import static dev.sluice.stress.faults.Step.SET_KEEP_ALIVE;
import static dev.sluice.stress.faults.Step.SHRINK;
import static dev.sluice.stress.faults.Step.SHUTDOWN;
import static dev.sluice.stress.faults.Step.SHUTDOWN_KEYS;
import static dev.sluice.stress.faults.Step.SHUTDOWN_KEYS_NOW;
import static dev.sluice.stress.faults.Step.SHUTDOWN_LANE_NOW;
import static dev.sluice.stress.faults.Step.SHUTDOWN_NOW;
import static dev.sluice.stress.faults.Step.STATS;
import static dev.sluice.stress.faults.Step.STOP;
import static dev.sluice.stress.faults.Step.SUBMIT;
import static dev.sluice.stress.faults.Step.SUBMIT_FAILING;
import static dev.sluice.stress.faults.Step.SUBMIT_HELD;
import static dev.sluice.stress.faults.Step.SUBMIT_HIGH;
import static dev.sluice.stress.faults.Step.SUBMIT_SLOW;
import static dev.sluice.stress.faults.Step.SUBMIT_TO_POOL;
import static dev.sluice.stress.faults.Step.SUBMIT_WITHIN;
import static dev.sluice.stress.faults.Step.SUPPLY;
import static dev.sluice.stress.faults.Step.SUPPLY_FAILING;
import static dev.sluice.stress.faults.Step.SUPPLY_OVERRUNNING;
import static dev.sluice.stress.faults.Step.TRY_EXECUTE;

import dev.sluice.stress.QueueKind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A pool and the steps to take on it. Any step may fail, so none waits without a limit while the pool might still be
 * paused or its threads held.
 */
record Script(String name, Shape shape, List<Step> steps) {

    private static final Map<String, Script> ALL = new LinkedHashMap<>();

    static {
        add("control", Shape.of(), RUN_HERE, RUN_HERE, SETTLE, REST, RUN_HERE);
        add(
                "plain",
                Shape.of(),
                EXECUTE,
                SUBMIT,
                SETTLE,
                REST,
                EXECUTE_FAILING,
                SUPPLY,
                SUPPLY_FAILING,
                SUBMIT_FAILING,
                RUN_ASYNC,
                SETTLE,
                TRY_EXECUTE,
                SUBMIT_SLOW,
                GET,
                INVOKE_ALL,
                INVOKE_ANY,
                AWAIT_IDLE);
        add(
                "cancel",
                Shape.of(),
                SUBMIT_HELD,
                SUBMIT_HELD,
                HELD,
                SUBMIT,
                SUPPLY,
                SUBMIT,
                SUBMIT,
                CANCEL,
                CANCEL,
                PURGE,
                REMOVE,
                STATS,
                DUMP,
                CANCEL_QUEUED,
                INTERRUPT,
                RELEASE,
                SETTLE);
        add(
                "resize",
                Shape.of(),
                PRESTART,
                PAUSE,
                SUBMIT,
                SUPPLY,
                ADD_CAPACITY,
                GROW,
                RESUME,
                SUBMIT_SLOW,
                SUBMIT_SLOW,
                SHRINK,
                SETTLE,
                REST);
        add("expiry", Shape.of(EXPIRING_THREADS), SUBMIT, SUBMIT_SLOW, SETTLE, REST, SUBMIT, KEY_SUBMIT, SETTLE, REST);
        add(
                "expiry-jdk",
                Shape.of(QueueKind.LINKED, CONSTRUCTED, EXPIRING_THREADS),
                SUBMIT,
                SETTLE,
                REST,
                EXECUTE_FAILING,
                SET_KEEP_ALIVE,
                SUBMIT,
                SETTLE,
                REST);
        add(
                "virtual",
                Shape.of(VIRTUAL_THREADS, EXPIRING_THREADS, TIMERS),
                SUBMIT,
                SUBMIT_SLOW,
                SCHEDULE,
                KEY_SUBMIT,
                SETTLE,
                REST,
                SUPPLY_OVERRUNNING,
                SUBMIT,
                SETTLE,
                REST);
        add(
                "blocking",
                Shape.of(BLOCKING),
                SUBMIT_SLOW,
                SUBMIT_SLOW,
                SUBMIT_SLOW,
                SUBMIT_SLOW,
                SUBMIT_SLOW,
                SUBMIT_SLOW,
                SUBMIT_SLOW,
                EXECUTE,
                SETTLE);
        add(
                "blocking-lane",
                Shape.of(BLOCKING, ON_LANE),
                SUBMIT_SLOW,
                SUBMIT_SLOW,
                SUBMIT_SLOW,
                SUBMIT_SLOW,
                SUBMIT_SLOW,
                SUBMIT_SLOW,
                SETTLE);
        add(
                "blocking-keys",
                Shape.of(BLOCKING, BOUND_PER_KEY),
                KEY_SUBMIT,
                KEY_SUBMIT,
                KEY_SUBMIT,
                KEY_SUBMIT,
                OTHER_KEY_SUPPLY,
                SETTLE);
        add(
                "blocking-array",
                Shape.of(QueueKind.ARRAY, BLOCKING),
                SUBMIT_SLOW,
                SUBMIT_SLOW,
                SUBMIT_SLOW,
                SUBMIT_SLOW,
                SUBMIT_SLOW,
                SUBMIT_SLOW,
                SUBMIT_SLOW,
                SETTLE);
        add(
                "evicting",
                Shape.of(EVICTING),
                SUBMIT_HELD,
                SUBMIT_HELD,
                HELD,
                SUBMIT,
                SUPPLY,
                EXECUTE,
                SUBMIT,
                SUBMIT,
                SUBMIT,
                RELEASE,
                SETTLE);
        add(
                "evicting-children",
                Shape.of(EVICTING, ON_LANE, BOUND_PER_KEY),
                SUBMIT_HELD,
                SUBMIT_HELD,
                HELD,
                SUBMIT,
                SUPPLY,
                SUBMIT,
                EXECUTE,
                KEY_SUBMIT,
                KEY_SUBMIT,
                KEY_SUBMIT,
                RELEASE,
                SETTLE);
        add(
                "caller-runs",
                Shape.of(CALLER_RUNS, DECORATED),
                SUBMIT_HELD,
                SUBMIT_HELD,
                HELD,
                SUBMIT,
                SUBMIT,
                SUBMIT,
                SUBMIT,
                EXECUTE,
                SUPPLY_OVERRUNNING,
                RELEASE,
                SETTLE);
        add(
                "decorated",
                Shape.of(DECORATED, TIMED),
                EXECUTE,
                SUBMIT,
                SUPPLY,
                SETTLE,
                EXECUTE_FAILING,
                SUBMIT_FAILING,
                KEY_EXECUTE,
                KEY_SUBMIT,
                SETTLE,
                STATS);
        add("adaptive", Shape.of(ADAPTIVE), SUBMIT_HELD, SUBMIT_HELD, HELD, SUBMIT, REST, REST, RELEASE, SETTLE);
        add("watched", Shape.of(WATCHED, TIMED), SUBMIT_HELD, SUBMIT_HELD, HELD, SUBMIT, REST, REST, RELEASE, SETTLE);
        add(
                "lane",
                Shape.of(ON_LANE),
                EXECUTE,
                SUBMIT,
                SETTLE,
                SUBMIT_HELD,
                HELD,
                SUBMIT_SLOW,
                SUPPLY,
                SUBMIT_TO_POOL,
                SUBMIT,
                CANCEL,
                CANCEL_QUEUED,
                OPEN_LANE,
                RELEASE,
                SETTLE);
        add("lane-close", Shape.of(ON_LANE), SUBMIT_SLOW, SUBMIT_SLOW, SUPPLY, CLOSE_LANE, SUBMIT);
        add("lane-now", Shape.of(ON_LANE), SUBMIT_HELD, SUBMIT_HELD, HELD, SUBMIT, EXECUTE, SHUTDOWN_LANE_NOW, SETTLE);
        add(
                "priorities",
                Shape.of(PRIORITIES),
                SUBMIT,
                SETTLE,
                PAUSE,
                SUBMIT,
                SUBMIT_HIGH,
                SUBMIT_TO_POOL,
                EXECUTE,
                SUPPLY,
                CANCEL,
                RESUME,
                SETTLE);
        add(
                "keys",
                Shape.of(),
                KEY_EXECUTE,
                KEY_SUBMIT,
                OTHER_KEY_SUPPLY,
                SETTLE,
                KEY_HELD,
                HELD,
                KEY_SUBMIT,
                OTHER_KEY_SUPPLY,
                KEY_PENDING,
                KEY_SUBMIT,
                CANCEL,
                CANCEL_QUEUED,
                RELEASE,
                KEY_FAILING,
                SETTLE);
        add(
                "keys-halt",
                Shape.of(BOUND_PER_KEY, HALTING_KEYS),
                KEY_FAILING,
                SETTLE,
                KEY_SUBMIT,
                KEY_EXECUTE,
                KEY_EXECUTE,
                OTHER_KEY_SUPPLY,
                KEY_RESUME,
                SETTLE);
        add(
                "keys-shutdown",
                Shape.of(HALTING_KEYS),
                KEY_FAILING,
                SETTLE,
                KEY_SUBMIT,
                OTHER_KEY_SUPPLY,
                SHUTDOWN_KEYS,
                SETTLE);
        add("keys-now", Shape.of(), KEY_HELD, HELD, KEY_SUBMIT, KEY_EXECUTE, SHUTDOWN_KEYS_NOW, SETTLE);
        add(
                "timers",
                Shape.of(TIMERS, CANCELS_TIMERS),
                SCHEDULE,
                SETTLE,
                FIXED_RATE,
                FIXED_DELAY_FAILING,
                SCHEDULE_DISTANT,
                CANCEL,
                SCHEDULE,
                SUPPLY_OVERRUNNING,
                SETTLE,
                REST,
                CANCEL);
        add(
                "timers-shutdown",
                Shape.of(TIMERS, DECORATED, TIMED),
                FIXED_RATE,
                SCHEDULE,
                REST,
                SCHEDULE,
                SHUTDOWN,
                AWAIT_TERMINATION);
        add(
                "timers-cancelled",
                Shape.of(TIMERS, CANCELS_TIMERS),
                FIXED_RATE,
                SCHEDULE_DISTANT,
                SCHEDULE,
                SHUTDOWN,
                AWAIT_TERMINATION);
        add("timers-now", Shape.of(TIMERS), FIXED_RATE, SCHEDULE_DISTANT, SCHEDULE, SHUTDOWN_NOW, AWAIT_TERMINATION);
        add(
                "deadlines",
                Shape.of(),
                SUPPLY_OVERRUNNING,
                SUBMIT_WITHIN,
                SETTLE,
                SUBMIT_HELD,
                SUBMIT_HELD,
                HELD,
                SUBMIT_WITHIN,
                GET,
                SUBMIT_WITHIN,
                CANCEL,
                RELEASE,
                SETTLE);
        add(
                "pool-deadlines",
                Shape.of(DEADLINES),
                EXECUTE,
                SUBMIT_HELD,
                KEY_HELD,
                HELD,
                SUBMIT,
                SUPPLY,
                EXECUTE,
                SETTLE);
        add("cancel-action", Shape.of(), OVERRUN_WITH_ACTION, SETTLE, REST, SUBMIT, SETTLE);
        add(
                "lane-bound",
                Shape.of(ON_LANE, LANE_BOUND, BLOCKING),
                SUBMIT_SLOW,
                SUBMIT_SLOW,
                KEY_SUBMIT,
                SUBMIT_SLOW,
                KEY_SUBMIT,
                SUBMIT_SLOW,
                SUBMIT,
                CANCEL,
                SUBMIT,
                SETTLE);
        add("compose", Shape.of(ON_LANE), COMPOSE, KEY_COMPOSE, KEY_SUBMIT, SETTLE, COMPOSE, SUBMIT, SETTLE);
        add("map", Shape.of(), MAP, SETTLE);
        add("group", Shape.of(), FORK, FORK, FORK, JOIN, FORK, FORK_FAILING, FORK, JOIN);
        add("group-cancel", Shape.of(ON_LANE), FORK, JOIN, FORK, FORK, CANCEL_GROUP, JOIN);
        add(
                "completions",
                Shape.of(),
                POST,
                POST,
                POST,
                SETTLE,
                DRAIN,
                PAUSE,
                POST,
                CANCEL,
                POST,
                RESUME,
                SETTLE,
                DRAIN);
        add("shutdown", Shape.of(), SUBMIT_SLOW, SUBMIT_SLOW, SUPPLY, KEY_SUBMIT, SHUTDOWN, SUBMIT, AWAIT_TERMINATION);
        add(
                "shutdown-now",
                Shape.of(),
                SUBMIT_HELD,
                SUBMIT_HELD,
                HELD,
                SUBMIT,
                SUPPLY,
                EXECUTE,
                KEY_SUBMIT,
                SHUTDOWN_NOW,
                AWAIT_TERMINATION);
        add(
                "shutdown-now-jdk",
                Shape.of(QueueKind.LINKED, CONSTRUCTED),
                SUBMIT_HELD,
                SUBMIT_HELD,
                HELD,
                SUBMIT,
                EXECUTE,
                SHUTDOWN_NOW,
                AWAIT_TERMINATION);
        add("stop", Shape.of(), SUBMIT_HELD, SUBMIT_HELD, HELD, SUBMIT, SUPPLY, STOP);
        add("close", Shape.of(QueueKind.ARRAY), SUBMIT_SLOW, SUBMIT_SLOW, SUPPLY, CLOSE);
        Step[] onAnyQueue = {
            EXECUTE,
            SUBMIT,
            SETTLE,
            REST,
            SUBMIT_HELD,
            HELD,
            SUBMIT,
            CANCEL,
            SUBMIT_SLOW,
            EXECUTE_FAILING,
            RELEASE,
            SETTLE
        };
        for (QueueKind queue : QueueKind.values()) {
            String name = queue.name().toLowerCase(Locale.ROOT);
            add("queue-" + name, Shape.of(queue, ONE_THREAD), onAnyQueue);
            if (queue != QueueKind.DELAY) { // A SluiceExecutor queues futures, which are not Delayed.
                add("jdk-" + name, Shape.of(queue, CONSTRUCTED), onAnyQueue);
            }
        }

        // A pool on virtual threads starts a thread for each task, so each of these takes other paths there.
        for (String name : List.of(
                "plain",
                "cancel",
                "resize",
                "blocking",
                "lane",
                "keys",
                "deadlines",
                "queue-linked",
                "shutdown",
                "shutdown-now")) {
            Script script = named(name);
            add(
                    "virtual-" + name,
                    script.shape().with(VIRTUAL_THREADS),
                    script.steps().toArray(Step[]::new));
        }
    }

    private static void add(String name, Shape shape, Step... steps) {
        if (!shape.has(VIRTUAL_THREADS) || Runtime.version().feature() >= 21) {
            ALL.put(name, new Script(name, shape, List.of(steps)));
        }
    }

    static List<Script> all() {
        return List.copyOf(ALL.values());
    }

    static Script named(String name) {
        Script script = ALL.get(name);
        checkArgument(script != null, "The script is \"%s\", but must be one of %s.", name, ALL.keySet());
        return script;
    }
}

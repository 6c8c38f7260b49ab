package dev.sluice.reentrancy;

import static com.google.common.util.concurrent.MoreExecutors.directExecutor;
import static com.google.common.util.concurrent.Uninterruptibles.awaitUninterruptibly;
import static dev.sluice.reentrancy.Place.Trait.CALLBACK;
import static dev.sluice.reentrancy.Place.Trait.HOLDS_DEADLINES;
import static dev.sluice.reentrancy.Place.Trait.HOLDS_TERMINATION;
import static dev.sluice.reentrancy.Place.Trait.HOLDS_TIMERS;
import static dev.sluice.reentrancy.Place.Trait.INSIDE_JDK_QUEUE;
import static dev.sluice.reentrancy.Place.Trait.MAKES_THREAD;
import static dev.sluice.reentrancy.Trial.THREADS;
import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.eventually;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.collect.ImmutableSet;
import com.google.common.reflect.AbstractInvocationHandler;
import com.google.common.reflect.Reflection;
import com.google.common.util.concurrent.ListenableFuture;
import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import dev.sluice.SluiceQueue;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.Completions;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Labelled;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolState;
import dev.sluice.api.Priority;
import dev.sluice.api.RejectHandler;
import dev.sluice.reentrancy.Place.SetUp;
import dev.sluice.reentrancy.Place.Trait;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** Every place where a pool calls users' code, and how to get there. */
final class Places {

    private final List<Place> places = new ArrayList<>();

    private Places() {}

    static List<Place> all() {
        Places table = new Places();
        table.tasks();
        Stream.of(PoolListener.class.getMethods()).map(Method::getName).sorted().forEach(table::listeners);
        table.callbacks("pool's ListenableFuture", Way.POOL, Way.POOL::submit);
        table.callbacks("pool's CompletableFuture", Way.POOL, Way.POOL::runAsync);
        table.callbacks("lane's CompletableFuture", Way.LANE, Way.LANE::runAsync);
        table.callbacks("key's ListenableFuture", Way.KEY, Way.KEY::submit);
        table.otherCallbacks();
        table.decorators();
        table.rejectHandlers();
        table.threads();
        table.hooks();
        table.labels();
        table.keys();
        table.completions();
        table.arguments();
        table.incidental();
        return table.places;
    }

    private void add(String name, SetUp setUp, Trait... traits) {
        places.add(new Place(name, setUp, ImmutableSet.copyOf(traits)));
    }

    /** For a place that needs no special pool, and that nothing but its own set-up leads to. */
    private void addArmed(String name, SetUp setUp, Trait... traits) {
        add(
                name,
                trial -> {
                    trial.open();
                    trial.arm();
                    setUp.run(trial);
                },
                traits);
    }

    private void tasks() {
        for (Way way : Way.values()) {
            addArmed("task of " + way, trial -> way.submit(trial, trial::act));
        }
        addArmed(
                "periodic task",
                trial -> trial.track(trial.timers().scheduleAtFixedRate(trial::act, 1, 1, MILLISECONDS)));
        addArmed("task of a group", trial -> trial.pool.group(2).fork(trial::act));
    }

    private void listeners(String event) {
        switch (event) {
            case "timesTasks" -> listener(Way.POOL, event, trial -> {}); // Asked when the listener is added.
            case "taskStarted", "taskFinished", "taskFailed" -> {
                for (Way way : Way.values()) {
                    listener(way, event, trial -> way.submit(trial, Places::failOnPurpose), CALLBACK);
                }
            }
            case "taskRejected" -> {
                for (Way way : Way.values()) {
                    listener(way, event, trial -> fill(trial, way));
                }
            }
            case "keyHalted" ->
                add(
                        "listener of a keyed executor: keyHalted",
                        trial -> {
                            trial.afterFailure = AfterFailure.HALT;
                            trial.open();
                            trial.keyed.addListener(listenerOf(trial, event));
                            trial.arm();
                            trial.track(trial.keyed.submit("halting", (Runnable) Places::failOnPurpose));
                        },
                        CALLBACK);
            case "threadStarted" -> listener(Way.POOL, event, trial -> Way.POOL.submit(trial, NOTHING), CALLBACK);
            case "threadRetired" ->
                listener(
                        Way.POOL,
                        event,
                        trial -> {
                            trial.pool.reconfigure(settings -> settings.threads(THREADS + 1));
                            trial.pool.prestartAllCoreThreads();
                            trial.pool.reconfigure(settings -> settings.threads(THREADS));
                        },
                        CALLBACK);
            case "troubleFound" ->
                listener(Way.POOL, event, trial -> {
                    trial.occupy(1);
                    watch(trial);
                });
            case "stateChanged" -> Stream.of(Way.values()).forEach(this::stateListeners);
            default -> throw new AssertionError("PoolListener." + event + " is not in the table. Add it here.");
        }
    }

    private void stateListeners(Way way) {
        listener(
                way,
                PoolState.SHUTDOWN.name(),
                trial -> {
                    trial.occupy(THREADS);
                    queueEverywhere(trial);
                    way.shutdown(trial);
                },
                callbackIf(way == Way.POOL));
        listener(
                way,
                PoolState.STOP.name(),
                trial -> {
                    trial.occupy(THREADS);
                    queueEverywhere(trial);
                    way.shutdownNow(trial);
                },
                callbackIf(way == Way.POOL));
        // TERMINATED is heard before awaitTermination returns.
        listener(way, PoolState.TERMINATED.name(), way::shutdown, CALLBACK, HOLDS_TERMINATION);
        addArmed(
                "listener of " + way + ": TERMINATED, by the last task",
                trial -> {
                    way.target(trial).addListener(listenerOf(trial, PoolState.TERMINATED.name()));
                    way.submit(trial, () -> way.shutdown(trial));
                },
                CALLBACK);
    }

    private void listener(Way way, String event, SetUp cause, Trait... traits) {
        addArmed(
                "listener of " + way + ": " + event,
                trial -> {
                    way.target(trial).addListener(listenerOf(trial, event));
                    cause.run(trial);
                },
                traits);
    }

    /** Acts in the method called {@code event}, or at the state of that name. */
    private static PoolListener listenerOf(Trial trial, String event) {
        return Reflection.newProxy(PoolListener.class, new AbstractInvocationHandler() {
            @Override
            protected Object handleInvocation(Object proxy, Method method, Object[] arguments) {
                String heard = method.getName().equals("stateChanged") ? arguments[0].toString() : method.getName();
                if (heard.equals(event)) {
                    trial.act();
                }
                return method.getReturnType() == boolean.class ? true : null;
            }
        });
    }

    private void callbacks(String kind, Way way, BiFunction<Trial, Runnable, Future<?>> submit) {
        String name = "callback of " + kind + ": ";
        for (Runnable body : List.of(NOTHING, Places::failOnPurpose)) {
            addArmed(
                    name + (body == NOTHING ? "success" : "failure"),
                    trial -> {
                        CountDownLatch attached = new CountDownLatch(1);
                        Future<?> future = submit.apply(trial, () -> {
                            awaitUninterruptibly(attached);
                            body.run();
                        });
                        attach(future, trial::act);
                        attached.countDown();
                    },
                    CALLBACK);
        }
        Consumer<Trial> queue = trial -> {
            trial.occupy(THREADS);
            attach(submit.apply(trial, NOTHING), trial::act);
            queueEverywhere(trial);
        };
        addArmed(name + "cancel", trial -> {
            trial.occupy(THREADS);
            Future<?> future = submit.apply(trial, NOTHING);
            attach(future, trial::act);
            future.cancel(false);
        });
        add(name + "discard", trial -> {
            trial.onReject = RejectHandler.discardOldest();
            trial.open();
            trial.arm();
            queue.accept(trial);
            fillQueue(trial, way);
            way.submit(trial, NOTHING);
        });
        afterQueueing(name + "cancelQueued", queue, trial -> trial.pool.cancelQueued(task -> true), false);
        afterQueueing(name + "shutdownNow", queue, Way.POOL::shutdownNow);
        afterQueueing(name + "stop", queue, Places::stopAtOnce);
        if (way != Way.POOL) {
            afterQueueing(name + way + ".shutdownNow", queue, way::shutdownNow, false);
        }
        if (way != Way.KEY) { // A key has no queue deadline.
            addArmed(
                    name + "queue expiry",
                    trial -> {
                        trial.occupy(THREADS);
                        passDeadline(trial, submit, false);
                    },
                    CALLBACK);
        }
        addArmed(name + "run overrun", trial -> passDeadline(trial, submit, true), CALLBACK);
    }

    private void afterQueueing(String name, Consumer<Trial> queue, SetUp end) {
        afterQueueing(name, queue, end, true);
    }

    private void afterQueueing(String name, Consumer<Trial> queue, SetUp end, boolean inPoolsShutdown) {
        addArmed(
                name,
                trial -> {
                    queue.accept(trial);
                    end.run(trial);
                },
                callbackIf(inPoolsShutdown));
    }

    private static Trait[] callbackIf(boolean inPoolsShutdown) {
        return inPoolsShutdown ? new Trait[] {CALLBACK} : new Trait[0];
    }

    /** Tries again with a longer limit if the deadline passes before the callback is attached. */
    private static void passDeadline(Trial trial, BiFunction<Trial, Runnable, Future<?>> submit, boolean running) {
        Thread caller = Thread.currentThread();
        AtomicBoolean tooLate = new AtomicBoolean(true);
        for (Duration limit = Duration.ofMillis(2); tooLate.getAndSet(false); limit = limit.multipliedBy(4)) {
            Deadlines deadlines = running ? Deadlines.running(limit) : Deadlines.inQueue(limit);
            CountDownLatch attached = new CountDownLatch(1);
            AtomicBoolean abandoned = new AtomicBoolean();
            trial.pool.reconfigure(settings -> settings.deadlines(deadlines));
            Future<?> future = submit.apply(trial, () -> {
                awaitUninterruptibly(attached);
                if (!abandoned.get()) {
                    trial.hold();
                }
            });
            trial.pool.reconfigure(settings -> settings.deadlines(Deadlines.none()));
            attach(future, () -> {
                if (Thread.currentThread() == caller) {
                    tooLate.set(true);
                } else {
                    trial.act();
                }
            });
            abandoned.set(tooLate.get());
            attached.countDown();
        }
    }

    private void otherCallbacks() {
        Consumer<Trial> schedule = trial -> {
            attach(trial.track(trial.timers().scheduleAtFixedRate(NOTHING, 1, 1, HOURS)), trial::act);
            trial.track(trial.timers().scheduleAtFixedRate(NOTHING, 2, 1, HOURS));
        };
        afterQueueing("callback of a timer: shutdown", schedule, Way.POOL::shutdown);
        afterQueueing("callback of a timer: shutdownNow", schedule, Way.POOL::shutdownNow);
        add(
                "callback of a priority's task: shutdownNow",
                trial -> {
                    trial.open(Sluice.Builder::priorities);
                    trial.arm();
                    trial.occupy(THREADS);
                    attach(trial.track(trial.pool.priority(Priority.HIGH).runAsync(NOTHING)), trial::act);
                    queueEverywhere(trial);
                    trial.pool.shutdownNow();
                },
                CALLBACK);
        addArmed(
                "callback of a running task: stop",
                trial -> {
                    attach(startHeld(trial), trial::act);
                    startHeld(trial);
                    stopAtOnce(trial);
                },
                CALLBACK);
        add(
                "callback of a halted key's task: keyed.shutdown",
                trial -> {
                    trial.afterFailure = AfterFailure.HALT;
                    trial.open();
                    trial.arm();
                    Way.KEY.submit(trial, Places::failOnPurpose);
                    eventually().until(() -> !trial.keyed.haltedKeys().isEmpty());
                    attach(Way.KEY.submit(trial, NOTHING), trial::act);
                    Way.KEY.submit(trial, NOTHING);
                    trial.keyed.shutdown();
                },
                CALLBACK);
        addArmed("callback of a user's own FutureTask: stop", trial -> {
            trial.occupy(THREADS);
            trial.pool.execute(new FutureTask<>(() -> 1) {
                @Override
                protected void done() {
                    trial.act();
                }
            });
            queueEverywhere(trial);
            stopAtOnce(trial);
        });
    }

    private void decorators() {
        for (Way way : List.of(Way.POOL, Way.KEY)) {
            add("decorator, for " + way, trial -> {
                trial.open(builder -> builder.decorator(task -> {
                    trial.act();
                    return task;
                }));
                trial.arm();
                way.submit(trial, NOTHING);
            });
        }
        add("decorator's wrapper", trial -> {
            trial.open(builder -> builder.decorator(task -> () -> {
                trial.act();
                task.run();
            }));
            trial.arm();
            Way.POOL.submit(trial, NOTHING);
        });
    }

    private void rejectHandlers() {
        for (Way way : Way.values()) {
            add("reject handler of " + way, trial -> {
                trial.onReject = rejection -> {
                    trial.act();
                    throw rejection.toException();
                };
                trial.open();
                overflow(trial, way, NOTHING);
            });
        }
        add("JDK reject handler", trial -> {
            trial.open(builder -> builder.onReject((task, executor) -> {
                trial.act();
                throw new RejectedExecutionException();
            }));
            overflow(trial, Way.POOL, NOTHING);
        });
        add("executor under forwardTo", trial -> {
            trial.open(builder -> builder.onReject((RejectHandler) rejection -> rejection.forwardTo(task -> {
                trial.act();
                throw new RejectedExecutionException();
            })));
            overflow(trial, Way.POOL, NOTHING);
        });
        add("task under callerRuns", trial -> {
            trial.open(builder -> builder.onReject(RejectHandler.callerRuns()));
            overflow(trial, Way.POOL, trial::act);
        });
    }

    private void threads() {
        factory("a submit", trial -> trial.occupy(1), trial -> Way.POOL.submit(trial, NOTHING), MAKES_THREAD);
        factory(
                "a due timer",
                trial -> {
                    trial.occupy(1);
                    trial.track(trial.timers().schedule(NOTHING, 1, HOURS));
                },
                trial -> trial.track(trial.timers().schedule(NOTHING, 1, MILLISECONDS)),
                HOLDS_TIMERS,
                MAKES_THREAD);
        factory(
                "the timer thread",
                trial -> trial.pool.prestartAllCoreThreads(),
                trial -> trial.track(trial.timers().schedule(NOTHING, 1, HOURS)),
                HOLDS_TIMERS,
                MAKES_THREAD);
        factory(
                "the deadline thread",
                trial -> trial.occupy(THREADS),
                trial -> trial.track(trial.pool.submitWithin(Deadlines.inQueue(Duration.ofHours(1)), () -> 1)),
                HOLDS_DEADLINES,
                MAKES_THREAD);
        for (Way way : List.of(Way.POOL, Way.KEY)) {
            add("uncaught-exception handler, for " + way, trial -> {
                trial.open(builder -> builder.threadFactory(body -> {
                    Thread thread = Trial.daemon(body);
                    thread.setUncaughtExceptionHandler((self, thrown) -> trial.act());
                    return thread;
                }));
                trial.arm();
                way.tryExecute(trial, Places::failOnPurpose);
            });
        }
    }

    private void factory(String purpose, SetUp before, SetUp cause, Trait... traits) {
        add(
                "thread factory, for " + purpose,
                trial -> {
                    ThreadFactory factory = body -> {
                        trial.act();
                        return Trial.daemon(body);
                    };
                    trial.open(builder -> builder.threadFactory(factory));
                    before.run(trial);
                    trial.arm();
                    cause.run(trial);
                },
                traits);
    }

    private void hooks() {
        for (String hook : List.of("newTaskFor", "beforeExecute", "afterExecute")) {
            add(
                    "hook " + hook,
                    trial -> trial.track(new Hooked(trial, hook).adopted().submit(() -> 1)));
        }
        add(
                "hook terminated",
                trial -> new Hooked(trial, "terminated").adopted().shutdown(),
                HOLDS_TERMINATION);
    }

    private void labels() {
        addArmed("label of a queued task, in a dump", trial -> {
            trial.occupy(THREADS);
            Way.POOL.submit(trial, new ActingLabel(trial));
            trial.pool.dump();
        });
        addArmed("label of a running task, in a dump", trial -> {
            startLabelled(trial);
            trial.pool.dump();
        });
        addArmed("label, in the watchdog", trial -> {
            startLabelled(trial);
            watch(trial);
        });
        addArmed("label, in stop", trial -> {
            startLabelled(trial);
            stopAtOnce(trial);
        });
    }

    private void keys() {
        for (String method : List.of("hashCode", "equals")) {
            addArmed("key's " + method + ", for a task", trial -> {
                // The second task must be found to share the first one's key, for the third to get a thread.
                trial.keyed.execute(new ActingValue(trial, method), trial::hold);
                trial.track(trial.keyed.submit(new ActingValue(trial, method), () -> 1));
                trial.track(trial.keyed.submit("third", () -> 1));
            });
            add("key's " + method + ", in pending", trial -> {
                trial.open();
                CountDownLatch started = new CountDownLatch(1);
                trial.keyed.execute(new ActingValue(trial, method), () -> {
                    started.countDown();
                    trial.hold();
                });
                started.await();
                trial.arm();
                trial.keyed.pending(new ActingValue(trial, method));
            });
        }
    }

    private void completions() {
        addArmed(
                "completions' wakeUp",
                trial -> trial.track(trial.pool.completions(1, trial::act).post(() -> 1, (result, failure) -> {})));
        addArmed("completions' handler", trial -> {
            CountDownLatch woken = new CountDownLatch(1);
            Completions completions = trial.pool.completions(1, woken::countDown);
            trial.track(completions.post(() -> 1, (result, failure) -> trial.act()));
            woken.await();
            completions.drain();
        });
    }

    private void arguments() {
        for (Way way : Way.values()) {
            addArmed("cancelQueued's predicate, for a task of " + way, trial -> {
                trial.occupy(THREADS);
                way.submit(trial, NOTHING);
                way.submit(trial, NOTHING);
                (way == Way.LANE ? trial.lane : trial.pool).cancelQueued(task -> {
                    trial.act();
                    return task == NOTHING;
                });
            });
        }
        addArmed(
                "reconfigure's lambda",
                trial -> trial.pool.reconfigure(settings -> {
                    trial.act();
                    settings.queueCapacity(Trial.CAPACITY + 1);
                }));
        addArmed("lane's settings lambda", trial -> trial.pool.lane("second", settings -> trial.act()));
        add(
                "comparator",
                trial -> {
                    trial.pool = trial.builder()
                            .queue(new PriorityBlockingQueue<>(Trial.CAPACITY, (Object left, Object right) -> {
                                trial.act();
                                return Integer.compare(left.hashCode(), right.hashCode());
                            }))
                            .build();
                    trial.occupy(THREADS);
                    Way.POOL.submit(trial, NOTHING);
                    trial.arm();
                    Way.POOL.submit(trial, NOTHING);
                },
                INSIDE_JDK_QUEUE);
    }

    /** Code that its author hardly thinks of as being called by a pool. */
    private void incidental() {
        addArmed("log handler, for a periodic task that fails", trial -> {
            RuntimeException failure = new IllegalStateException("fails on purpose");
            ActingLogHandler.LOG.addHandler(new ActingLogHandler(trial, failure));
            Runnable failing = () -> {
                throw failure;
            };
            trial.track(trial.timers().scheduleAtFixedRate(failing, 0, 1, HOURS));
        });
        addArmed("listener's equals, in removeListener", trial -> {
            trial.pool.addListener(new ActingValue(trial, "equals"));
            trial.pool.removeListener(new ActingValue(trial, "equals"));
        });
    }

    private static void failOnPurpose() {
        throw new IllegalStateException("fails on purpose");
    }

    private static void attach(Future<?> future, Runnable callback) {
        if (future instanceof CompletableFuture<?> stage) {
            stage.whenComplete((result, failure) -> callback.run());
        } else {
            ((ListenableFuture<?>) future).addListener(callback, directExecutor());
        }
    }

    /** Futures that are still to be ended when the users' code is called. */
    private static void queueEverywhere(Trial trial) {
        for (Way way : Way.values()) {
            way.runAsync(trial, NOTHING);
        }
    }

    private static void fill(Trial trial, Way way) {
        trial.occupy(THREADS);
        fillQueue(trial, way);
    }

    private static void fillQueue(Trial trial, Way way) {
        for (int i = 0; i < 4 * Trial.CAPACITY; i++) {
            if (!way.tryExecute(trial, NOTHING)) {
                return;
            }
        }
        throw new AssertionError(way + " never became full");
    }

    private static void overflow(Trial trial, Way way, Runnable task) {
        fill(trial, way);
        trial.arm();
        way.submit(trial, task);
    }

    private static void stopAtOnce(Trial trial) {
        trial.pool.stop(Duration.ZERO, Duration.ZERO);
    }

    private static void watch(Trial trial) {
        trial.pool.reconfigure(settings -> settings.watchTasksLongerThan(Duration.ofMillis(4)));
    }

    private static Future<?> startHeld(Trial trial) throws InterruptedException {
        CountDownLatch started = new CountDownLatch(1);
        Future<?> future = Way.POOL.runAsync(trial, () -> {
            started.countDown();
            trial.hold();
        });
        started.await();
        return future;
    }

    private static void startLabelled(Trial trial) throws InterruptedException {
        ActingLabel task = new ActingLabel(trial);
        Way.POOL.submit(trial, task);
        task.started().await();
    }

    private record ActingLabel(Trial trial, CountDownLatch started) implements Runnable, Labelled {
        ActingLabel(Trial trial) {
            this(trial, new CountDownLatch(1));
        }

        @Override
        public void run() {
            started.countDown();
            trial.hold();
        }

        @Override
        public String label() {
            trial.act();
            return "label";
        }
    }

    /** Serves as a key or as a listener. All of these are equal. */
    private record ActingValue(Trial trial, String method) implements PoolListener {
        @Override
        public int hashCode() {
            if (method.equals("hashCode")) {
                trial.act();
            }
            return 1;
        }

        @Override
        public boolean equals(Object other) {
            if (method.equals("equals")) {
                trial.act();
            }
            return other instanceof ActingValue;
        }
    }

    private static final class ActingLogHandler extends Handler {
        static final Logger LOG = Logger.getLogger("dev.sluice");

        private final Trial trial;
        private final Throwable awaited;

        ActingLogHandler(Trial trial, Throwable awaited) {
            this.trial = trial;
            this.awaited = awaited;
        }

        @Override
        public void publish(LogRecord entry) {
            if (awaited.equals(entry.getThrown())) {
                LOG.removeHandler(this);
                trial.act();
            }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    }

    private static final class Hooked extends SluiceExecutor {
        private final Trial trial;
        private final String hook;

        Hooked(Trial trial, String hook) {
            super(THREADS, THREADS, 1, HOURS, new SluiceQueue<>(Trial.CAPACITY), Trial::daemon);
            this.trial = trial;
            this.hook = hook;
        }

        Hooked adopted() {
            trial.adopt(asPool());
            trial.arm();
            return this;
        }

        private void actIn(String called) {
            if (called.equals(hook)) {
                trial.act();
            }
        }

        @Override
        protected <T> RunnableFuture<T> newTaskFor(Callable<T> callable) {
            actIn("newTaskFor");
            return super.newTaskFor(callable);
        }

        @Override
        protected void beforeExecute(Thread thread, Runnable task) {
            actIn("beforeExecute");
        }

        @Override
        protected void afterExecute(Runnable task, Throwable thrown) {
            actIn("afterExecute");
        }

        @Override
        protected void terminated() {
            actIn("terminated");
        }
    }
}

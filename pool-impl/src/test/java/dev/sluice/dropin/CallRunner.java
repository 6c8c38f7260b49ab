package dev.sluice.dropin;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.TimeUnit.HOURS;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.dropin.Call.Verb;
import dev.sluice.support.RecordingThreads;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor.AbortPolicy;
import java.util.concurrent.ThreadPoolExecutor.CallerRunsPolicy;
import java.util.concurrent.ThreadPoolExecutor.DiscardOldestPolicy;
import java.util.concurrent.ThreadPoolExecutor.DiscardPolicy;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Makes {@link Call}s on one pool. Tasks end only when released, so the pool becomes idle after every call. */
final class CallRunner {

    private static final List<RejectedExecutionHandler> POLICIES =
            List.of(new AbortPolicy(), new CallerRunsPolicy(), new DiscardPolicy(), new DiscardOldestPolicy());

    private final Thread caller = Thread.currentThread();
    private final RecordingThreads threads = new RecordingThreads();
    private final List<Task> tasks = new ArrayList<>();
    private final PoolType type;
    private final ThreadPoolExecutor pool;

    /** The tasks that a worker has had or will have. Kept right only for the JDK's pool. */
    private int forWorkers;

    CallRunner(PoolType type, int core, int max, BlockingQueue<Runnable> queue) {
        this.type = type;
        pool = type.create(core, max, queue);
        pool.setThreadFactory(threads);
        setPolicy(POLICIES.get(0));
    }

    /** Returns the call's result, or the class of what it threw. */
    Object play(Call call) {
        try {
            return answer(call.verb(), call.number());
        } catch (IllegalArgumentException | RejectedExecutionException e) {
            return e.getClass();
        }
    }

    private Object answer(Verb verb, int number) {
        return switch (verb) {
            case EXECUTE -> done(() -> pool.execute(new Task(false)));
            case SUBMIT -> done(() -> new Task(number == 0).submit());
            case RELEASE -> withOne(held(), number, task -> done(task.released::countDown));
            case CANCEL -> withOne(cancellable(), number, task -> task.future.cancel(false));
            case INTERRUPT -> withOne(cancellable(), number, task -> task.future.cancel(true));
            case REMOVE ->
                withOne(Lists.reverse(tasks), number, task -> takingOut(() -> pool.remove(task.queuedForm())));
            case PURGE -> takingOut(() -> done(pool::purge));
            case POLL_QUEUE ->
                takingOut(() -> ids(Stream.ofNullable(pool.getQueue().poll())));
            // When core rises by more than one, the number of threads that start depends on timing.
            case SET_CORE -> done(() -> pool.setCorePoolSize(Math.min(number - 1, pool.getCorePoolSize() + 1)));
            case SET_MAX -> done(() -> pool.setMaximumPoolSize(number));
            case SET_KEEP_ALIVE -> done(() -> pool.setKeepAliveTime(number == 0 ? -1 : number, HOURS));
            case SET_CORE_TIME_OUT -> done(() -> pool.allowCoreThreadTimeOut(number % 2 == 0));
            case SET_POLICY -> done(() -> setPolicy(POLICIES.get(number % POLICIES.size())));
            case PRESTART -> pool.prestartCoreThread();
            case PRESTART_ALL -> pool.prestartAllCoreThreads();
            case SHUTDOWN -> done(pool::shutdown);
            case SHUTDOWN_NOW -> takingOut(() -> ids(pool.shutdownNow().stream()));
        };
    }

    /** Sluice gets the policy itself, since it treats the stock ones specially. */
    private void setPolicy(RejectedExecutionHandler policy) {
        RejectedExecutionHandler counting = (task, executor) -> {
            forWorkers--; // Either this task or the oldest.
            policy.rejectedExecution(task, executor);
        };
        pool.setRejectedExecutionHandler(type == PoolType.JDK ? counting : policy);
    }

    private Object takingOut(Supplier<Object> call) {
        forWorkers -= pool.getQueue().size();
        Object result = call.get();
        forWorkers += pool.getQueue().size();
        return result;
    }

    /** Whether the JDK's pool will do nothing more until the next call. */
    boolean isAtRest() {
        // Read in the opposite order to that in which tasks move, so that none is counted twice.
        long completed = pool.getCompletedTaskCount();
        int held = held().size();
        int queued = pool.getQueue().size();
        int mostThreads = queued > 0 || pool.isShutdown() ? held : Math.max(held, pool.getMaximumPoolSize());
        return completed + held + queued == forWorkers
                && pool.getPoolSize() <= mostThreads
                && pool.getActiveCount() == held
                && pool.isTerminated() == (pool.isShutdown() && held == 0)
                && threadsAreStill();
    }

    boolean threadsAreStill() {
        List<Thread> alive = threads.alive();
        return alive.size() == pool.getPoolSize()
                && alive.stream()
                        .map(Thread::getState)
                        .allMatch(EnumSet.of(Thread.State.WAITING, Thread.State.TIMED_WAITING)::contains);
    }

    Map<String, Object> observe() {
        Map<String, Object> seen = new LinkedHashMap<>();
        seen.put("tasks", tasks.stream().map(Task::describe).toList());
        seen.put("queue", ids(pool.getQueue().stream()));
        seen.put("core and max", List.of(pool.getCorePoolSize(), pool.getMaximumPoolSize()));
        seen.put("keep-alive", List.of(pool.getKeepAliveTime(HOURS), pool.allowsCoreThreadTimeOut()));
        seen.put(
                "threads, active, largest",
                List.of(pool.getPoolSize(), pool.getActiveCount(), pool.getLargestPoolSize()));
        seen.put(
                "threads started",
                threads.threads.stream()
                        .filter(thread -> thread.getState() != Thread.State.NEW)
                        .count());
        seen.put("scheduled, completed", List.of(pool.getTaskCount(), pool.getCompletedTaskCount()));
        seen.put("state", List.of(pool.isShutdown(), pool.isTerminating(), pool.isTerminated()));
        seen.put("uncaught", List.copyOf(threads.uncaught));
        return seen;
    }

    void stop() throws InterruptedException {
        tasks.forEach(task -> task.released.countDown());
        Contract.finish(pool);
    }

    private List<Task> held() {
        return tasks.stream().filter(Task::isHeld).toList();
    }

    /** Leaves out discarded futures, which Sluice has cancelled on purpose. */
    private List<Task> cancellable() {
        return tasks.stream()
                .filter(task ->
                        task.future != null && (task.isHeld() || pool.getQueue().contains(task.queuedForm())))
                .toList();
    }

    private List<Integer> ids(Stream<Runnable> queued) {
        List<Runnable> forms = tasks.stream().map(Task::queuedForm).toList();
        return queued.map(forms::indexOf).toList();
    }

    private static Object withOne(List<Task> candidates, int number, Function<Task, Object> call) {
        return candidates.isEmpty() ? "no such task" : call.apply(candidates.get(number % candidates.size()));
    }

    private static Object done(Runnable call) {
        call.run();
        return "done";
    }

    private final class Task implements Runnable {

        final CountDownLatch released = new CountDownLatch(1);
        final List<String> history = new CopyOnWriteArrayList<>();
        final boolean fails;
        Future<?> future;

        Task(boolean fails) {
            this.fails = fails;
            tasks.add(this);
            forWorkers++;
        }

        void submit() {
            future = pool.submit(this);
        }

        @Override
        public void run() {
            if (Thread.currentThread() == caller) {
                released.countDown();
                history.add("in caller");
            } else {
                history.add("started");
                Uninterruptibles.awaitUninterruptibly(released);
                // The flag is left set, to see that it does not reach the next task.
                history.add(Thread.currentThread().isInterrupted() ? "interrupted" : "released");
            }
            checkState(!fails);
        }

        boolean isHeld() {
            return !history.isEmpty() && released.getCount() > 0;
        }

        Runnable queuedForm() {
            return future == null ? this : (Runnable) future;
        }

        String describe() {
            if (future == null || history.isEmpty()) {
                return history.toString();
            }
            try {
                return history + " " + (future.isDone() ? Futures.getDone(future) : "pending");
            } catch (ExecutionException | CancellationException e) {
                return history + " " + e.getClass().getSimpleName();
            }
        }
    }
}

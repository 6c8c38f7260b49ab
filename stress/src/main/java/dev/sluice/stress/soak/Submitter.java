package dev.sluice.stress.soak;

import static com.google.common.base.Verify.verify;

import com.google.common.util.concurrent.ListenableFuture;
import com.google.common.util.concurrent.MoreExecutors;
import dev.sluice.api.Deadlines;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Lane;
import dev.sluice.api.ScheduledPool;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Submits one page of jobs, in the ways that the plan allows. */
final class Submitter implements Runnable {
    /** In a flood, how many plain tasks come between two of the plan's choosing. */
    private static final int FLOOD_RUN = 2048;

    private static final int TASKS_AFTER_SHUTDOWN = 8;
    private static final int MOST_SERIES = 3;

    private final List<Receipt> receipts = new ArrayList<>();
    private final List<Series> series = new ArrayList<>();
    private final Stage stage;
    private final Plan plan;
    private final Meddler meddler;
    private final Dice dice;
    private final Page page;
    private final Loop loop;
    private final long deadline;

    Submitter(Stage stage, Meddler meddler, Dice dice, long deadline) {
        this.stage = stage;
        this.meddler = meddler;
        this.dice = dice;
        this.deadline = deadline;
        plan = stage.plan();
        page = new Page(plan.tasksEach());
        loop = new Loop(stage, dice);
    }

    Page page() {
        return page;
    }

    /** Call this once the thread has ended. */
    void checkFuturesEnded() {
        receipts.forEach(Receipt::checkEnded);
        series.forEach(Series::checkEnded);
    }

    @Override
    public void run() {
        int pauseOdds = plan.flood() ? 512 : 4 << dice.below(8);
        int late = 0;
        while (page.size() < plan.tasksEach() && late < TASKS_AFTER_SHUTDOWN && System.nanoTime() - deadline < 0) {
            if (stage.executor().isShutdown()) {
                late++;
            } else if (plan.flood()) {
                flood();
            }
            submit(dice.pick(plan.ways()));
            if (dice.oneIn(plan.flood() ? 64 : 3)) {
                meddler.meddle(dice);
            }
            if (dice.oneIn(pauseOdds)) {
                LockSupport.parkNanos(dice.below(100_000)); // Lets workers go to sleep, or retire.
            }
            if (dice.oneIn(2)) {
                Thread.interrupted(); // Otherwise the next call is made with the flag set.
            }
        }
        if (!plan.finale().comesUnderLoad()) { // Otherwise the shutdown must end them.
            series.forEach(periodic -> periodic.cancel(false));
        }
        loop.finish();
    }

    private void flood() {
        ExecutorService executor = faceOf(stage.layers().pickLasting(dice));
        int first = page.issue(FLOOD_RUN);
        int end = Math.min(first + FLOOD_RUN, page.capacity());
        for (int index = first; index < end; index++) {
            Job job = Job.at(stage, page, index, Job.Act.RETURN);
            try {
                executor.execute(job);
            } catch (RejectedExecutionException e) {
                job.note(Fact.REFUSED);
                Thread.interrupted(); // Or a blocking handler would refuse all the rest.
            }
        }
    }

    private @Nullable Job issue() {
        return Job.issue(stage, page, dice.oneIn(2) ? Job.Act.RETURN : dice.pick(plan.acts()));
    }

    private void submit(Plan.Way way) {
        Job job = issue();
        if (job == null) {
            return;
        }
        Lane lane = stage.layers().pick(dice);
        ExecutorService executor = faceOf(lane);
        if (way.compareTo(Plan.Way.SUPPLY_WITHIN) <= 0) {
            stage.layers().aim(job, lane);
        }
        Caller.current().announce(job);
        try {
            switch (way) {
                case EXECUTE -> {
                    executor.execute(job);
                    meddler.offer(new Receipt(job, null));
                }
                case TRY_EXECUTE -> {
                    if (!lane.tryExecute(job)) {
                        job.note(Fact.REFUSED);
                    }
                }
                case SUBMIT_CALLABLE -> keep(job, futureOf(executor), executor.submit(job.asCall()));
                case SUBMIT_RUNNABLE ->
                    keep(job, futureOf(executor), dice.oneIn(2) ? executor.submit(job) : executor.submit(job, job));
                case SUBMIT_THROUGH_POOL -> keep(job, Fact.POOL_FUTURE, lane.submit(job.asCall()));
                case SUPPLY_ASYNC -> keep(job, Fact.POOL_FUTURE, lane.supplyAsync(job.asCall()));
                case RUN_ASYNC -> keep(job, Fact.POOL_FUTURE, lane.runAsync(job));
                case COMPLETABLE_FUTURE, COMPLETION_SERVICE -> submitWrapped(job, way, executor);
                case INVOKE_ALL, INVOKE_ALL_TIMED, INVOKE_ANY, INVOKE_ANY_TIMED -> invoke(job, way, executor);
                case SUBMIT_WITHIN -> keep(job, Fact.POOL_FUTURE, lane.submitWithin(limit(job), job.asCall()));
                case SUPPLY_WITHIN -> keep(job, Fact.POOL_FUTURE, lane.supplyWithin(limit(job), job.asCall()));
                case BY_KEY -> submitByKey(job);
                case SCHEDULE -> schedule(job);
                case REPEAT -> repeat(job);
                case FORK -> new Batch(stage, lane, dice).play(withMore(job, 12));
                case POST -> keep(job, loop.post(job));
            }
        } catch (RejectedExecutionException e) {
            job.note(Fact.REFUSED);
        } catch (RuntimeException thrown) {
            // A decorator may throw to the submitter, and so does a task under the JDK's caller-runs policy.
            if (!Planned.explains(thrown) || !(job.has(Fact.THREW) || Planned.isDeadline(thrown))) {
                throw thrown;
            }
        } finally {
            Caller.current().announce(null);
        }
    }

    private ExecutorService faceOf(Lane lane) {
        return lane.equals(stage.pool()) ? stage.executor() : lane;
    }

    private Deadlines limit(Job job) {
        boolean inQueue = dice.oneIn(2);
        boolean running = !inQueue || dice.oneIn(2);
        if (inQueue) {
            job.note(Fact.QUEUE_LIMITED);
        }
        if (running) {
            job.note(Fact.RUN_LIMITED);
        }
        return Stage.drawDeadlines(dice, inQueue, running);
    }

    private void submitByKey(Job job) {
        KeyedExecutor<KeyOrder> keyed = stage.layers().keyed();
        KeyOrder key = stage.layers().pickKey(job, dice);
        switch (dice.below(4)) {
            case 0 -> keyed.execute(key, job);
            case 1 -> keep(job, Fact.POOL_FUTURE, keyed.submit(key, job.asCall()));
            case 2 -> keep(job, Fact.POOL_FUTURE, keyed.supplyAsync(key, job.asCall()));
            default -> {
                if (!keyed.tryExecute(key, job)) {
                    job.note(Fact.REFUSED);
                }
            }
        }
    }

    private void schedule(Job job) {
        long delay = dice.oneIn(4) ? 0 : dice.below(1_500_000);
        long due = System.nanoTime() + delay;
        job.note(Fact.DORMANT);
        job.watchedBy(() -> verify(System.nanoTime() - due >= 0, "a timer ran early"));
        keep(job, Fact.POOL_FUTURE, ((ScheduledPool) stage.pool()).schedule(job.asCall(), delay, TimeUnit.NANOSECONDS));
    }

    private void repeat(Job job) {
        Caller.current().announce(null);
        // Timers that never end would keep a blocked submitter waiting for ever.
        boolean mayBlock = plan.handlers().contains(Handler.BLOCK);
        if (series.size() >= MOST_SERIES) {
            series.get(series.size() - MOST_SERIES).cancel(dice.oneIn(2));
        }
        Series periodic = new Series(stage, job, dice);
        periodic.schedule(dice.oneIn(2));
        series.add(periodic);
        if (mayBlock) {
            LockSupport.parkNanos(dice.below(300_000));
            periodic.cancel(dice.oneIn(2));
        }
    }

    private List<Job> withMore(Job first, int bound) {
        return Stream.concat(
                        Stream.of(first),
                        Stream.generate(this::issue).limit(dice.below(bound)).filter(Objects::nonNull))
                .toList();
    }

    private void submitWrapped(Job job, Plan.Way way, ExecutorService executor) {
        Caller.current().announce(null); // No pool can end the future inside a wrapper that a decorator skips.
        keep(
                job,
                Fact.FOREIGN_FUTURE,
                way == Plan.Way.COMPLETABLE_FUTURE
                        ? CompletableFuture.supplyAsync(job.asCall(), executor)
                        : new ExecutorCompletionService<Job>(executor).submit(job.asCall()));
    }

    private void invoke(Job first, Plan.Way way, ExecutorService executor) {
        Caller.current().announce(null);
        List<Job> jobs = withMore(first, 5);
        for (Job job : jobs) {
            job.note(Fact.IN_BATCH);
            job.note(futureOf(executor));
        }
        List<Callable<Job>> tasks =
                jobs.stream().<Callable<Job>>map(Job::asCall).toList();
        long micros = dice.below(300);
        try {
            switch (way) {
                case INVOKE_ALL -> checkAll(jobs, executor.invokeAll(tasks));
                case INVOKE_ALL_TIMED -> checkAll(jobs, executor.invokeAll(tasks, micros, TimeUnit.MICROSECONDS));
                case INVOKE_ANY -> executor.invokeAny(tasks).note(Fact.GAVE_VALUE);
                default ->
                    executor.invokeAny(tasks, micros, TimeUnit.MICROSECONDS).note(Fact.GAVE_VALUE);
            }
        } catch (RejectedExecutionException e) {
            jobs.forEach(job -> job.note(Fact.BATCH_REFUSED));
        } catch (InterruptedException | ExecutionException | TimeoutException e) {
            // The batch was given up. Its jobs still answer to the ledger.
        }
    }

    private void checkAll(List<Job> jobs, List<Future<Job>> futures) {
        for (int i = 0; i < jobs.size(); i++) {
            new Receipt(jobs.get(i), futures.get(i)).checkEnded();
        }
    }

    private Fact futureOf(ExecutorService executor) {
        return executor instanceof Lane ? Fact.POOL_FUTURE : Fact.JDK_FUTURE;
    }

    private void keep(Job job, Future<?> future) {
        Receipt receipt = new Receipt(job, future);
        receipts.add(receipt);
        meddler.offer(receipt);
    }

    private void keep(Job job, Fact kind, Future<?> future) {
        job.note(kind);
        keep(job, future);
        if (future instanceof ListenableFuture<?> listenable && dice.oneIn(2)) {
            job.note(Fact.LISTENED_TO);
            listenable.addListener(() -> job.note(Fact.HEARD), MoreExecutors.directExecutor());
        }
    }
}

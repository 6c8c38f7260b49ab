package dev.sluice.stress.soak;

import com.google.common.util.concurrent.ListenableFuture;
import com.google.common.util.concurrent.MoreExecutors;
import dev.sluice.api.Pool;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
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

    private final List<Receipt> receipts = new ArrayList<>();
    private final Stage stage;
    private final Plan plan;
    private final Meddler meddler;
    private final Dice dice;
    private final Page page;
    private final long deadline;

    Submitter(Stage stage, Meddler meddler, Dice dice, long deadline) {
        this.stage = stage;
        this.meddler = meddler;
        this.dice = dice;
        this.deadline = deadline;
        plan = stage.plan();
        page = new Page(plan.tasksEach());
    }

    Page page() {
        return page;
    }

    /** Call this once the thread has ended. */
    List<Receipt> receipts() {
        return receipts;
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
    }

    private void flood() {
        ThreadPoolExecutor executor = stage.executor();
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
        ThreadPoolExecutor executor = stage.executor();
        Pool pool = stage.pool();
        Caller.current().announce(job);
        try {
            switch (way) {
                case EXECUTE -> {
                    executor.execute(job);
                    meddler.offer(new Receipt(job, null));
                }
                case TRY_EXECUTE -> {
                    if (!pool.tryExecute(job)) {
                        job.note(Fact.REFUSED);
                    }
                }
                case SUBMIT_CALLABLE -> keep(job, futureOfFace(), executor.submit(job::call));
                case SUBMIT_RUNNABLE ->
                    keep(job, futureOfFace(), dice.oneIn(2) ? executor.submit(job) : executor.submit(job, job));
                case SUBMIT_THROUGH_POOL -> keep(job, Fact.POOL_FUTURE, pool.submit(job::call));
                case SUPPLY_ASYNC -> keep(job, Fact.POOL_FUTURE, pool.supplyAsync(job::call));
                case RUN_ASYNC -> keep(job, Fact.POOL_FUTURE, pool.runAsync(job));
                case COMPLETABLE_FUTURE, COMPLETION_SERVICE -> submitWrapped(job, way);
                case INVOKE_ALL, INVOKE_ALL_TIMED, INVOKE_ANY, INVOKE_ANY_TIMED -> invoke(job, way);
            }
        } catch (RejectedExecutionException e) {
            job.note(Fact.REFUSED);
        } catch (RuntimeException thrown) {
            // A decorator may throw to the submitter, and so does a task under the JDK's caller-runs policy.
            if (!Planned.explains(thrown) || !job.has(Fact.THREW)) {
                throw thrown;
            }
        } finally {
            Caller.current().announce(null);
        }
    }

    private void submitWrapped(Job job, Plan.Way way) {
        Caller.current().announce(null); // No pool can end the future inside a wrapper that a decorator skips.
        keep(
                job,
                Fact.FOREIGN_FUTURE,
                way == Plan.Way.COMPLETABLE_FUTURE
                        ? CompletableFuture.supplyAsync(job::call, stage.executor())
                        : new ExecutorCompletionService<Job>(stage.executor()).submit(job::call));
    }

    private void invoke(Job first, Plan.Way way) {
        Caller.current().announce(null);
        List<Job> jobs = Stream.concat(
                        Stream.of(first),
                        Stream.generate(this::issue).limit(dice.below(5)).filter(Objects::nonNull))
                .toList();
        for (Job job : jobs) {
            job.note(Fact.IN_BATCH);
            job.note(futureOfFace());
        }
        List<Callable<Job>> tasks =
                jobs.stream().<Callable<Job>>map(job -> job::call).toList();
        ThreadPoolExecutor executor = stage.executor();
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

    private Fact futureOfFace() {
        return plan.jdkFace() ? Fact.JDK_FUTURE : Fact.POOL_FUTURE;
    }

    private void keep(Job job, Fact kind, Future<?> future) {
        job.note(kind);
        Receipt receipt = new Receipt(job, future);
        receipts.add(receipt);
        meddler.offer(receipt);
        if (future instanceof ListenableFuture<?> listenable && dice.oneIn(2)) {
            job.note(Fact.LISTENED_TO);
            listenable.addListener(() -> job.note(Fact.HEARD), MoreExecutors.directExecutor());
        }
    }
}

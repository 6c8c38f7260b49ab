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

/** Submits one table of jobs, in the ways that the plan allows. */
final class Submitter implements Runnable {
    /** In a flood, how many plain tasks come between two of the plan's choosing. */
    private static final int FLOOD_RUN = 2048;

    private static final int TASKS_AFTER_SHUTDOWN = 8;
    private static final int MOST_SERIES = 3;

    private final List<Submission> submissions = new ArrayList<>();
    private final List<PeriodicJob> series = new ArrayList<>();
    private final Fixture fixture;
    private final Plan plan;
    private final Chaos chaos;
    private final SeededRandom random;
    private final RecordTable table;
    private final Loop loop;
    private final long deadline;

    Submitter(Fixture fixture, Chaos chaos, SeededRandom random, long deadline) {
        this.fixture = fixture;
        this.chaos = chaos;
        this.random = random;
        this.deadline = deadline;
        plan = fixture.plan();
        table = new RecordTable(plan.tasksEach());
        loop = new Loop(fixture, random);
    }

    RecordTable table() {
        return table;
    }

    /** Call this once the thread has ended. */
    void checkFuturesEnded() {
        submissions.forEach(Submission::checkEnded);
        series.forEach(PeriodicJob::checkEnded);
    }

    @Override
    public void run() {
        int pauseOdds = plan.flood() ? 512 : 4 << random.below(8);
        int late = 0;
        while (table.size() < plan.tasksEach() && late < TASKS_AFTER_SHUTDOWN && System.nanoTime() - deadline < 0) {
            if (fixture.executor().isShutdown()) {
                late++;
            } else if (plan.flood()) {
                flood();
            }
            submit(random.pick(plan.ways()));
            if (random.oneIn(plan.flood() ? 64 : 3)) {
                chaos.interfere(random);
            }
            if (random.oneIn(pauseOdds)) {
                LockSupport.parkNanos(random.below(100_000)); // Lets workers park, or retire.
            }
            if (random.oneIn(2)) {
                Thread.interrupted(); // Otherwise the next call is made with the flag set.
            }
        }
        if (!plan.stopMode().comesUnderLoad()) { // Otherwise the shutdown must end them.
            series.forEach(periodic -> periodic.cancel(false));
        }
        loop.finish();
    }

    private void flood() {
        ExecutorService executor = faceOf(fixture.children().pickLasting(random));
        int first = table.issue(FLOOD_RUN);
        int end = Math.min(first + FLOOD_RUN, table.capacity());
        for (int index = first; index < end; index++) {
            Job job = Job.at(fixture, table, index, Job.Act.RETURN);
            try {
                executor.execute(job);
            } catch (RejectedExecutionException e) {
                job.note(Fact.REJECTED);
                Thread.interrupted(); // Or a blocking handler would reject all the rest.
            }
        }
    }

    private @Nullable Job issue() {
        return Job.issue(fixture, table, random.oneIn(2) ? Job.Act.RETURN : random.pick(plan.acts()));
    }

    private void submit(Plan.Way way) {
        Job job = issue();
        if (job == null) {
            return;
        }
        Lane lane = fixture.children().pick(random);
        ExecutorService executor = faceOf(lane);
        if (way.compareTo(Plan.Way.SUPPLY_WITHIN) <= 0) {
            fixture.children().prepare(job, lane);
        }
        Caller.current().announce(job);
        try {
            switch (way) {
                case EXECUTE -> {
                    executor.execute(job);
                    chaos.offer(new Submission(job, null));
                }
                case TRY_EXECUTE -> {
                    if (!lane.tryExecute(job)) {
                        job.note(Fact.REJECTED);
                    }
                }
                case SUBMIT_CALLABLE -> keep(job, futureOf(executor), executor.submit(job.asCall()));
                case SUBMIT_RUNNABLE ->
                    keep(job, futureOf(executor), random.oneIn(2) ? executor.submit(job) : executor.submit(job, job));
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
                case FORK -> new Batch(fixture, lane, random).play(withMore(job, 12));
                case POST -> keep(job, loop.post(job));
            }
        } catch (RejectedExecutionException e) {
            job.note(Fact.REJECTED);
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
        return lane.equals(fixture.pool()) ? fixture.executor() : lane;
    }

    private Deadlines limit(Job job) {
        boolean inQueue = random.oneIn(2);
        boolean running = !inQueue || random.oneIn(2);
        if (inQueue) {
            job.note(Fact.QUEUE_LIMITED);
        }
        if (running) {
            job.note(Fact.RUN_LIMITED);
        }
        return Fixture.drawDeadlines(random, inQueue, running);
    }

    private void submitByKey(Job job) {
        KeyedExecutor<KeyOrder> keyed = fixture.children().keyed();
        KeyOrder key = fixture.children().pickKey(job, random);
        switch (random.below(4)) {
            case 0 -> keyed.execute(key, job);
            case 1 -> keep(job, Fact.POOL_FUTURE, keyed.submit(key, job.asCall()));
            case 2 -> keep(job, Fact.POOL_FUTURE, keyed.supplyAsync(key, job.asCall()));
            default -> {
                if (!keyed.tryExecute(key, job)) {
                    job.note(Fact.REJECTED);
                }
            }
        }
    }

    private void schedule(Job job) {
        long delay = random.oneIn(4) ? 0 : random.below(1_500_000);
        long due = System.nanoTime() + delay;
        job.note(Fact.MAY_WAIT);
        job.watchedBy(() -> verify(System.nanoTime() - due >= 0, "a timer ran early"));
        keep(
                job,
                Fact.POOL_FUTURE,
                ((ScheduledPool) fixture.pool()).schedule(job.asCall(), delay, TimeUnit.NANOSECONDS));
    }

    private void repeat(Job job) {
        Caller.current().announce(null);
        // Timers that never end would keep a blocked submitter waiting for ever.
        boolean mayBlock = plan.handlers().contains(Handler.BLOCK);
        if (series.size() >= MOST_SERIES) {
            series.get(series.size() - MOST_SERIES).cancel(random.oneIn(2));
        }
        PeriodicJob periodic = new PeriodicJob(fixture, job, random);
        periodic.schedule(random.oneIn(2));
        series.add(periodic);
        if (mayBlock) {
            LockSupport.parkNanos(random.below(300_000));
            periodic.cancel(random.oneIn(2));
        }
    }

    private List<Job> withMore(Job first, int bound) {
        return Stream.concat(
                        Stream.of(first),
                        Stream.generate(this::issue).limit(random.below(bound)).filter(Objects::nonNull))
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
        long micros = random.below(300);
        try {
            switch (way) {
                case INVOKE_ALL -> checkAll(jobs, executor.invokeAll(tasks));
                case INVOKE_ALL_TIMED -> checkAll(jobs, executor.invokeAll(tasks, micros, TimeUnit.MICROSECONDS));
                case INVOKE_ANY -> executor.invokeAny(tasks).note(Fact.GAVE_VALUE);
                default ->
                    executor.invokeAny(tasks, micros, TimeUnit.MICROSECONDS).note(Fact.GAVE_VALUE);
            }
        } catch (RejectedExecutionException e) {
            jobs.forEach(job -> job.note(Fact.BATCH_REJECTED));
        } catch (InterruptedException | ExecutionException | TimeoutException e) {
            // The batch was given up. Its jobs are still audited.
        }
    }

    private void checkAll(List<Job> jobs, List<Future<Job>> futures) {
        for (int i = 0; i < jobs.size(); i++) {
            new Submission(jobs.get(i), futures.get(i)).checkEnded();
        }
    }

    private Fact futureOf(ExecutorService executor) {
        return executor instanceof Lane ? Fact.POOL_FUTURE : Fact.JDK_FUTURE;
    }

    private void keep(Job job, Future<?> future) {
        Submission submission = new Submission(job, future);
        submissions.add(submission);
        chaos.offer(submission);
    }

    private void keep(Job job, Fact kind, Future<?> future) {
        job.note(kind);
        keep(job, future);
        if (future instanceof ListenableFuture<?> listenable && random.oneIn(2)) {
            job.note(Fact.LISTENED_TO);
            listenable.addListener(() -> job.note(Fact.HEARD), MoreExecutors.directExecutor());
        }
    }
}

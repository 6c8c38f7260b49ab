package dev.sluice.dropin;

import static dev.sluice.support.Fixture.PATIENCE;
import static dev.sluice.support.Fixture.eventually;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import dev.sluice.api.Pool;
import dev.sluice.support.RecordingThreads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Supplier;

/**
 * Makes {@link TimerCall}s on a scheduled pool of one thread, and writes down what starts when. A task ends only when it
 * is released, and one is always running, so all the others wait in a backlog.
 *
 * <p>The real clock cannot change the result. Delays are whole ticks, and the calls come in bursts, after each of which
 * every timer is left to come due. If a burst takes less than a tick, its tasks are due in the order of their delays,
 * and then of their calls. If it takes longer, the whole sequence is played again with a longer tick.
 */
final class TimerCallRunner {

    private static final int PERIODIC_RUNS = 3;

    private final ScheduledExecutorService pool;
    private final long tick;
    private final List<Task> tasks = new ArrayList<>();
    private final BlockingQueue<Task> starts = new LinkedBlockingQueue<>();
    private final List<String> transcript = new ArrayList<>();
    private Task running;

    /** When the burst's first timer was set, or null if it has none. */
    private Long burstStart;

    private boolean burstTookTooLong;

    private TimerCallRunner(ScheduledExecutorService pool, long tick) {
        this.pool = pool;
        this.tick = tick;
    }

    static List<String> transcript(Supplier<ScheduledExecutorService> pools, List<TimerCall> calls)
            throws InterruptedException {
        for (long tick = MILLISECONDS.toNanos(1) / 2; ; tick *= 2) {
            TimerCallRunner runner = new TimerCallRunner(pools.get(), tick);
            try {
                if (runner.play(calls)) {
                    return runner.transcript;
                }
            } finally {
                runner.pool.shutdownNow();
                Contract.awaitEnd(runner.pool);
            }
        }
    }

    /** Returns false if the tick was too short. */
    private boolean play(List<TimerCall> calls) throws InterruptedException {
        awaitNextStart();
        for (TimerCall call : calls) {
            play(call);
            if (burstTookTooLong) {
                return false;
            }
        }
        while (tasks.stream().anyMatch(Task::isToRun)) {
            releaseRunning();
        }
        tasks.stream().filter(task -> task.forTomorrow).forEach(task -> task.future.cancel(false));
        running.release();
        Contract.finish(pool);
        transcript.add("started late: " + starts);
        transcript.add("cancelled: "
                + tasks.stream()
                        .filter(task -> task.future != null && task.future.isCancelled())
                        .toList());
        transcript.add("pending: "
                + tasks.stream()
                        .filter(task -> task.future != null && !task.future.isDone())
                        .toList());
        return true;
    }

    private void play(TimerCall call) throws InterruptedException {
        long delay = (call.number() - 1) * tick;
        switch (call.verb()) {
            case EXECUTE -> pool.execute(new Task("plain", 1));
            case SUBMIT -> {
                Task task = new Task("submitted", 1);
                task.future = pool.submit(task);
            }
            case SCHEDULE -> {
                Task task = newTimer("timer", delay, 1);
                task.future = pool.schedule(task, delay, NANOSECONDS);
            }
            case SCHEDULE_FOR_TOMORROW -> {
                Task task = new Task("far timer", 0);
                task.forTomorrow = true;
                task.future = pool.schedule(task, 1, DAYS);
            }
            // With a period of a nanosecond, every run at a fixed rate is as overdue as the first. After a fixed delay,
            // the next run is due behind the whole backlog.
            case FIXED_RATE -> {
                Task task = newTimer("fixed rate", delay, PERIODIC_RUNS);
                task.future = pool.scheduleAtFixedRate(task, delay, 1, NANOSECONDS);
            }
            case FIXED_DELAY -> {
                Task task = newTimer("fixed delay", delay, PERIODIC_RUNS);
                task.future = pool.scheduleWithFixedDelay(task, delay, 1, NANOSECONDS);
            }
            case CANCEL -> cancelOne(call.number());
            case LET_TIME_PASS -> letTimePass();
            case RELEASE -> releaseRunning();
        }
        burstTookTooLong |= burstStart != null && System.nanoTime() - burstStart >= tick;
    }

    private Task newTimer(String kind, long delay, int runs) {
        if (burstStart == null && delay > 0) {
            burstStart = System.nanoTime();
        }
        return new Task(kind + " in " + delay / tick, runs);
    }

    private void cancelOne(int number) {
        Task task = tasks.get(tasks.size() - 1 - number % tasks.size());
        if (task.future != null && (task.isToRun() || task.forTomorrow)) {
            transcript.add("cancel " + task + ": " + task.future.cancel(false));
            task.runsLeft = 0;
        }
    }

    /** Ends the burst. Sluice counts a timer as scheduled until its own thread has seen that it is due. */
    private void letTimePass() {
        burstStart = null;
        long far = tasks.stream()
                .filter(task -> task.forTomorrow && !task.future.isDone())
                .count();
        eventually()
                .pollInterval(Duration.ofNanos(tick / 4))
                .until(() -> tasks.stream().filter(Task::isToRun).allMatch(Task::isDue)
                        && (!(pool instanceof Pool sluice)
                                || (sluice.stats().scheduled() == far && timerThreadIsParked())));
    }

    /** After it has seen that a timer is due, that thread still has to tell the workers. */
    private boolean timerThreadIsParked() {
        RecordingThreads threads = (RecordingThreads) ((ThreadPoolExecutor) pool).getThreadFactory();
        return threads.alive().stream()
                .noneMatch(thread -> thread.getName().endsWith("-timer") && thread.getState() == Thread.State.RUNNABLE);
    }

    private void releaseRunning() throws InterruptedException {
        letTimePass();
        running.release();
        awaitNextStart();
        letTimePass();
    }

    private void awaitNextStart() throws InterruptedException {
        if (tasks.stream().noneMatch(Task::isToRun)) {
            pool.execute(new Task("filler", 1));
        }
        running = starts.poll(PATIENCE.toSeconds(), SECONDS);
        assertNotNull(running, () -> "nothing started after " + transcript);
        running.runsLeft--;
        transcript.add(running.toString());
    }

    private final class Task implements Runnable {

        final Semaphore released = new Semaphore(0);
        final int id = tasks.size();
        final String kind;
        final boolean periodic;
        int runsLeft;
        boolean forTomorrow;
        Future<?> future;

        Task(String kind, int runs) {
            this.kind = kind;
            periodic = runs > 1;
            runsLeft = runs;
            tasks.add(this);
        }

        @Override
        public void run() {
            starts.add(this);
            try {
                released.acquire();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt(); // The sequence has been given up.
            }
        }

        void release() {
            if (periodic && runsLeft == 0) {
                future.cancel(false);
            }
            released.release();
        }

        boolean isToRun() {
            return runsLeft > 0;
        }

        boolean isDue() {
            return !(future instanceof ScheduledFuture<?> timer) || timer.getDelay(NANOSECONDS) < 0;
        }

        @Override
        public String toString() {
            return "#" + id + " " + kind;
        }
    }
}

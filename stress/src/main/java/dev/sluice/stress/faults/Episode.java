package dev.sluice.stress.faults;

import com.google.common.base.Throwables;
import dev.sluice.api.DeadlineException;
import dev.sluice.api.Deadlines;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plays one script under one fault on a fresh pool, then checks that the pool has recovered. */
final class Episode {

    /** What the API documents for a step that finds the pool full or closed, its task ended, or itself in a task. */
    private static final Class<?>[] DOCUMENTED = {
        RejectedExecutionException.class,
        CancellationException.class,
        ExecutionException.class,
        TimeoutException.class,
        InterruptedException.class,
        IllegalStateException.class
    };

    private final Script script;
    private final Step[] steps;
    private final @Nullable Throwable[] thrown;
    private final Fault fault;
    private final Progress progress = new Progress();
    private volatile @Nullable Fixture built;
    private volatile @Nullable Throwable failure;
    private volatile boolean scriptEnded;
    private volatile boolean passed;

    Episode(Script script, Fault fault) {
        this.script = script;
        this.fault = fault;
        steps = script.steps().toArray(Step[]::new);
        thrown = new Throwable[steps.length];
    }

    /** Returns the report of a failure, after which the JVM may hold stuck threads and should not be used again. */
    Optional<String> play(Duration patience) {
        long patienceNanos = patience.toNanos();
        Thread.setDefaultUncaughtExceptionHandler((thread, uncaught) -> noteUnlessExpected(uncaught));
        Thread watcher = Thread.currentThread();
        Thread driver = new Thread(() -> drive(watcher), "script");
        // Once before the fault, since the first call of a method may allocate to link it.
        isGoingOn(patienceNanos);
        isExpected(Fixture.PLANNED);
        driver.start();
        while (isGoingOn(patienceNanos)) {
            fault.tick();
        }
        fault.end();
        return passed && failure == null ? Optional.empty() : Optional.of(report());
    }

    private boolean isGoingOn(long patienceNanos) {
        LockSupport.parkNanos(1_000_000);
        return !passed && failure == null && !progress.hasStalled(patienceNanos);
    }

    private void drive(Thread watcher) {
        try {
            Fixture fixture = new Fixture(script.shape(), fault);
            built = fixture;
            if (fault.scriptRunsInTask()) {
                takeStepsInTask(fixture);
            } else {
                takeSteps(fixture);
            }
            fault.end();
            Thread.interrupted();
            fixture.gate.open();
            repeatWhatThrew(fixture);
            new Recovery(fixture, progress).check();
            passed = true;
        } catch (Throwable e) {
            failure = e;
        }
        LockSupport.unpark(watcher);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The script may cancel its own task, and goes on all the same.
    private void takeStepsInTask(Fixture fixture) {
        Duration ample = Duration.ofHours(1);
        fixture.pool.submitWithin(Deadlines.inQueue(ample).withRun(ample), fixture.probe(() -> takeSteps(fixture)));
        while (!scriptEnded) {
            Gate.parkBriefly();
        }
    }

    private void takeSteps(Fixture fixture) {
        fixture.gate = new Gate();
        progress.expect("the fault begins");
        fault.begin(fixture);
        for (int i = 0; i < steps.length; i++) {
            try {
                fixture.step = steps[i].name();
                progress.expect(fixture.step);
                fault.take(i, steps[i], fixture);
            } catch (Throwable e) {
                thrown[i] = e;
            }
        }
        scriptEnded = true;
    }

    private void repeatWhatThrew(Fixture fixture) throws Exception {
        for (int i = 0; i < steps.length; i++) {
            Throwable e = thrown[i];
            if (e != null) {
                noteUnlessExpected(e);
                if (steps[i].role == Step.Role.REPEATED) {
                    progress.expect(steps[i] + ", called again after the fault");
                    steps[i].take(fixture);
                }
            }
        }
    }

    private void noteUnlessExpected(Throwable e) {
        if (!isExpected(e) && failure == null) {
            failure = e;
        }
    }

    /** The JDK wraps an error that comes while it links a call or, in a try with resources, comes twice. */
    private static boolean isExpected(Throwable e) {
        for (Throwable cause = e; cause != null; cause = cause.getCause()) {
            if (cause instanceof VirtualMachineError || cause instanceof DeadlineException) {
                return true;
            }
        }
        for (Class<?> type : DOCUMENTED) {
            if (type.isInstance(e)) {
                return true;
            }
        }
        return e.equals(Fixture.PLANNED);
    }

    private String report() {
        StringBuilder text = new StringBuilder();
        Throwable e = failure;
        text.append(e == null ? "hung at: " + progress : e + ", at: " + progress)
                .append('\n');
        if (e != null) {
            text.append(Throwables.getStackTraceAsString(e));
        }
        text.append(script).append('\n');
        for (int i = 0; i < steps.length; i++) {
            if (thrown[i] != null) {
                text.append("Step %d, %s, threw %s%n".formatted(i, steps[i], thrown[i]));
            }
        }
        Throwable first = fault.sampleError();
        if (first != null) {
            text.append("The fault: ").append(Throwables.getStackTraceAsString(first));
        }
        Thread.getAllStackTraces().forEach((thread, frames) -> {
            if (!thread.equals(Thread.currentThread())
                    && Stream.of(frames).anyMatch(frame -> frame.getClassName().startsWith("dev.sluice"))) {
                text.append("\"%s\" %s%n".formatted(thread.getName(), thread.getState()));
                List.of(frames).forEach(frame -> text.append("\tat %s%n".formatted(frame)));
            }
        });
        return text.append(stats()).toString();
    }

    /** On a thread of its own, since whatever has hung the pool may hang this too. */
    private String stats() {
        Fixture fixture = built;
        return fixture == null
                ? "The pool was not built."
                : CompletableFuture.supplyAsync(() -> fixture.pool.stats().toString())
                        .completeOnTimeout("stats() hangs.", 1, TimeUnit.SECONDS)
                        .exceptionally(e -> "stats() threw " + e)
                        .join();
    }
}

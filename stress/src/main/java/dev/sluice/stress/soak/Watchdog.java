package dev.sluice.stress.soak;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.sluice.api.Pool;
import dev.sluice.stress.Reports;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plays a round on another thread, and turns a failure on any thread, or a hang, into a report. */
final class Watchdog {
    private final Duration patience;

    Watchdog(Duration patience) {
        this.patience = patience;
    }

    /** Returns the round's pool, which has ended; or reports what went wrong and returns null. */
    @Nullable
    Pool play(Plan plan) throws InterruptedException {
        CompletableFuture<Pool> result = new CompletableFuture<>();
        Thread.UncaughtExceptionHandler onFailure = (thread, thrown) -> result.completeExceptionally(thrown);
        // For virtual threads, which no factory of the round's makes.
        Thread.setDefaultUncaughtExceptionHandler(Planned.unless(onFailure));
        Round round = new Round(plan, onFailure);
        Runnable body = () -> {
            try {
                round.play();
                result.complete(round.pool());
            } catch (InterruptedException e) {
                result.completeExceptionally(e);
            }
        };
        Caller caller = new Caller("round", body, onFailure);
        caller.start();
        StringBuilder report = new StringBuilder("FAILED: ");
        try {
            Pool ended = result.get(patience.toNanos(), TimeUnit.NANOSECONDS);
            caller.join();
            return ended;
        } catch (ExecutionException e) {
            report.append(Throwables.getStackTraceAsString(requireNonNull(e.getCause())));
        } catch (TimeoutException e) {
            report.append("the round hung for %d s%n".formatted(patience.toSeconds()));
            dumpThreads(report);
        }
        report.append("%s%nTo replay the choices of this round: -Dsoak.round=%d%n".formatted(plan, plan.seed()));
        Reports.publish("soak", report.append(round.pool().config()).toString());
        // On a thread of its own, since whatever has hung the pool may hang this too.
        Thread reader = new Caller(
                "reader", () -> Reports.publish("soak", round.pool().stats().toString()), onFailure);
        reader.start();
        reader.join(patience.toMillis());
        return null;
    }

    private static void dumpThreads(StringBuilder report) {
        Thread.getAllStackTraces().forEach((thread, frames) -> {
            report.append("\"%s\" %s%n".formatted(thread.getName(), thread.getState()));
            Stream.of(frames).forEach(frame -> report.append("\tat %s%n".formatted(frame)));
        });
    }
}

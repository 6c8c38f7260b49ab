package dev.sluice.stress.soak;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.sluice.api.Pool;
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

    /** Returns the round's pool, which has ended; or prints what went wrong and returns null. */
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
        try {
            Pool ended = result.get(patience.toNanos(), TimeUnit.NANOSECONDS);
            caller.join();
            return ended;
        } catch (ExecutionException e) {
            System.out.print("FAILED: " + Throwables.getStackTraceAsString(requireNonNull(e.getCause())));
        } catch (TimeoutException e) {
            System.out.println("FAILED: the round hung for " + patience.toSeconds() + " s");
            dumpThreads();
        }
        System.out.println(plan);
        System.out.println("To replay the choices of this round: -Dsoak.round=" + plan.seed());
        System.out.println(round.pool().config());
        // On a thread of its own, since whatever has hung the pool may hang this too.
        Thread reader =
                new Caller("reader", () -> System.out.println(round.pool().stats()), onFailure);
        reader.start();
        reader.join(patience.toMillis());
        return null;
    }

    private static void dumpThreads() {
        Thread.getAllStackTraces().forEach((thread, frames) -> {
            System.out.println("\"" + thread.getName() + "\" " + thread.getState());
            Stream.of(frames).forEach(frame -> System.out.println("\tat " + frame));
        });
    }
}

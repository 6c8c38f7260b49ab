package dev.sluice.api;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Limits on how long a task may wait and may run. Immutable. When one is passed, the task's future fails with a {@link
 * DeadlineException}.
 *
 * <pre>{@code Deadlines.inQueue(Duration.ofMillis(80)).withRun(Duration.ofSeconds(2))}</pre>
 */
public final class Deadlines {

    private static final Deadlines NONE = new Deadlines(null, null);

    private final @Nullable Duration queue;
    private final @Nullable Duration run;

    private Deadlines(@Nullable Duration queue, @Nullable Duration run) {
        this.queue = queue;
        this.run = run;
    }

    /** No limit of either kind. */
    public static Deadlines none() {
        return NONE;
    }

    /** A task that has not started this long after it was submitted expires, and never runs. */
    public static Deadlines inQueue(Duration limit) {
        return NONE.withQueue(limit);
    }

    /** A task that has run for this long is interrupted. */
    public static Deadlines running(Duration limit) {
        return NONE.withRun(limit);
    }

    /** These limits, with that of {@link #inQueue} replaced. */
    public Deadlines withQueue(Duration limit) {
        return new Deadlines(check("queue", limit), run);
    }

    /** These limits, with that of {@link #running} replaced. */
    public Deadlines withRun(Duration limit) {
        return new Deadlines(queue, check("run", limit));
    }

    /** These limits, and those of {@code fallback} where these set none. */
    public Deadlines orElse(Deadlines fallback) {
        return isNone()
                ? fallback
                : new Deadlines(queue != null ? queue : fallback.queue, run != null ? run : fallback.run);
    }

    /** The limit on waiting. */
    public Optional<Duration> queue() {
        return Optional.ofNullable(queue);
    }

    /** The limit on running. */
    public Optional<Duration> run() {
        return Optional.ofNullable(run);
    }

    /** Whether there is no limit of either kind. */
    @SuppressWarnings("ReferenceEquality") // NONE is the only instance without a limit.
    public boolean isNone() {
        return this == NONE;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Deadlines that && Objects.equals(queue, that.queue) && Objects.equals(run, that.run);
    }

    @Override
    public int hashCode() {
        return Objects.hash(queue, run);
    }

    @Override
    public String toString() {
        return "Deadlines[queue=" + Objects.toString(queue, "none") + ", run=" + Objects.toString(run, "none") + "]";
    }

    private static Duration check(String kind, Duration limit) {
        requireNonNull(limit, () -> "the " + kind + " deadline is null. Give a duration, or leave it out.");
        checkArgument(
                limit.compareTo(Duration.ZERO) > 0,
                "the %s deadline is %s, but must be positive. Leave it out for no limit.",
                kind,
                limit);
        return limit;
    }
}

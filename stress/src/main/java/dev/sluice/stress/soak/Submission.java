package dev.sluice.stress.soak;

import static com.google.common.base.Verify.verify;
import static java.util.Objects.requireNonNull;

import com.google.common.base.VerifyException;
import dev.sluice.api.DeadlineException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A job that was accepted, and its future if it has one. */
record Submission(Job job, @Nullable Future<?> future) {
    void cancel(boolean interrupt) {
        // The pool cannot see inside a foreign future, so cancelling one would test nothing of it.
        if (future != null && !job.has(Fact.FOREIGN_FUTURE)) {
            job.note(Fact.CANCEL_ASKED);
            if (interrupt) {
                job.note(Fact.INTERRUPT_ASKED);
            }
            if (future.cancel(interrupt)) {
                job.note(Fact.CANCEL_WON);
            }
        }
    }

    void removeFrom(ThreadPoolExecutor executor) {
        if (executor.remove(future instanceof Runnable queued ? queued : job)) {
            job.note(Fact.REMOVED);
            if (job.has(Fact.JDK_FUTURE)) {
                cancel(false); // As with the JDK's pool, whoever removes it owns it.
            }
        }
    }

    /** Waits for the future, and notes how it ended. It may give the same answer again, but never another. */
    void await(long nanos) {
        if (future == null) {
            return;
        }
        try {
            Object value = nanos == Long.MAX_VALUE ? future.get() : future.get(nanos, TimeUnit.NANOSECONDS);
            verify(value == null || value == job, "a future gave the result of another task");
            job.note(Fact.GAVE_VALUE);
        } catch (ExecutionException e) {
            noteFailure(job, requireNonNull(e.getCause()));
        } catch (CancellationException e) {
            job.note(Fact.GAVE_CANCELLATION);
        } catch (InterruptedException | TimeoutException e) {
            // Nothing was learned. The future is read again at the end.
        }
    }

    static void noteFailure(Job job, Throwable failure) {
        if (failure instanceof DeadlineException passed) {
            job.note(passed.kind() == DeadlineException.Kind.QUEUE ? Fact.GAVE_EXPIRY : Fact.GAVE_OVERRUN);
        } else if (Planned.explains(failure)) {
            job.note(Fact.GAVE_FAILURE);
        } else {
            throw new VerifyException("a future failed with something that its task did not throw", failure);
        }
    }

    void checkEnded() {
        verify(future == null || future.isDone(), "a future never ended: %s", future);
        await(Long.MAX_VALUE);
    }
}

package dev.sluice.internal.pool;

import com.google.common.util.concurrent.ForwardingExecutorService;
import com.google.common.util.concurrent.Futures;
import dev.sluice.api.Ending;
import dev.sluice.api.RejectReason;
import dev.sluice.internal.task.Agents;
import dev.sluice.internal.task.OwnFuture;
import dev.sluice.internal.task.TaskFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/**
 * Where a task meets its {@link Venue}. Tracing agents carry their context only into executors whose class they know by
 * name. They know one of the JDK's wrappers, so every task passes through that to get here, and traces need no setting.
 */
final class Door extends ForwardingExecutorService {

    static final Future<?> ACCEPTED = Futures.immediateVoidFuture();

    @SuppressWarnings("FieldCanBeFinal") // That would cost a barrier, and each keyed task has a door of its own.
    private Venue venue;

    private Door(Venue venue) {
        this.venue = venue;
    }

    static ExecutorService traced(Venue venue) {
        return Executors.unconfigurableExecutorService(new Door(venue));
    }

    @Override
    public void execute(Runnable submitted) {
        Runnable task = inContext(submitted);
        Verdict verdict = admit(task);
        if (verdict.reason() != null) {
            new Refusal(venue, task, verdict).handle();
        }
        if (task instanceof TaskFuture<?> future) {
            future.accepted();
        }
    }

    /** This is {@code tryExecute}, under the one name that agents know and that has a result. */
    @Override
    public Future<?> submit(Runnable submitted) {
        RejectReason reason = admit(inContext(submitted)).reason();
        if (reason == null) {
            return ACCEPTED;
        }
        venue.desk().decline(submitted, reason);
        return new FutureTask<>(submitted, true);
    }

    /**
     * What to queue for {@code task}. An agent's wrapper is outermost, as on the JDK's pool, where hooks and reject
     * handlers expect it. A future's work was given its context when it was made, so that the future itself is queued.
     */
    private static Runnable inContext(Runnable task) {
        return !Agents.needCarrying() || OwnFuture.of(task) != null ? task : Agents.carry(task);
    }

    /** A queue that throws, as one does that cannot order the task, has rejected it. */
    private Verdict admit(Runnable task) {
        try {
            return venue.admitNew(task);
        } catch (RuntimeException refused) {
            venue.desk().count(Ending.REJECTED);
            throw refused;
        }
    }

    @Override
    protected ExecutorService delegate() {
        throw new UnsupportedOperationException("only execute and submit(Runnable) lead through here");
    }
}

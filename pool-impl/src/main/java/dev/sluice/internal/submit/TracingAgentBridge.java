package dev.sluice.internal.submit;

import com.google.common.util.concurrent.ForwardingExecutorService;
import dev.sluice.api.Ending;
import dev.sluice.internal.agent.Agents;
import dev.sluice.internal.executor.AdmissionResult;
import dev.sluice.internal.executor.SubmitTarget;
import dev.sluice.internal.task.PoolFuture;
import dev.sluice.internal.task.TaskFuture;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/**
 * Has a task admitted, and calls the reject handler if it is not. It is an {@code ExecutorService} for the sake of
 * tracing agents, which carry their context only into executors whose class they know by name. They know one of the
 * JDK's wrappers, so every task comes here through that, and tracing needs no setting.
 */
final class TracingAgentBridge extends ForwardingExecutorService {

    static final Future<?> ACCEPTED = CompletableFuture.completedFuture(true);

    // Not final, which would cost a barrier in the constructor: each keyed task has a bridge of its own.
    @SuppressWarnings("FieldCanBeFinal")
    private SubmitTarget target;

    @SuppressWarnings("FieldCanBeFinal")
    private SubmitRules rules;

    private TracingAgentBridge(SubmitTarget target, SubmitRules rules) {
        this.target = target;
        this.rules = rules;
    }

    static ExecutorService to(SubmitTarget target, SubmitRules rules) {
        return Executors.unconfigurableExecutorService(new TracingAgentBridge(target, rules));
    }

    @Override
    public void execute(Runnable submitted) {
        Runnable task = inContext(submitted);
        AdmissionResult result = admit(task);
        if (result.reason() != null) {
            new RejectionImpl(target, rules, task, result).handle();
        }
        if (task instanceof TaskFuture<?> future) {
            future.watchQueueLimit(result.reason() == null ? target.expirySweep() : null);
        }
    }

    /** This is {@code tryExecute}, under the one name that agents know and that has a result. */
    @Override
    public Future<?> submit(Runnable submitted) {
        AdmissionResult result = admit(inContext(submitted));
        if (result.reason() == null) {
            return ACCEPTED;
        }
        target.context().recordRejection(submitted, target.context().onNotAdmitted(result));
        return new FutureTask<>(submitted, true);
    }

    /**
     * What to queue for {@code task}. An agent's wrapper is outermost, as on the JDK's pool, where hooks and reject
     * handlers expect it. A future is queued as it is, since its work was given the context when it was made.
     */
    private static Runnable inContext(Runnable task) {
        return !Agents.needCarrying() || PoolFuture.of(task) != null ? task : Agents.carry(task);
    }

    /** A queue that throws, as one does that cannot order the task, has rejected it. */
    private AdmissionResult admit(Runnable task) {
        try {
            return target.admitNew(task);
        } catch (RuntimeException rejected) {
            target.context().recordEnding(Ending.REJECTED);
            throw rejected;
        }
    }

    @Override
    protected ExecutorService delegate() {
        throw new UnsupportedOperationException("only execute and submit(Runnable) lead through here");
    }
}

package dev.sluice.internal.pool;

import static java.util.Objects.requireNonNull;

import dev.sluice.api.RejectHandler;
import dev.sluice.api.RejectReason;
import dev.sluice.api.Rejection;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor.AbortPolicy;
import java.util.concurrent.ThreadPoolExecutor.CallerRunsPolicy;
import java.util.concurrent.ThreadPoolExecutor.DiscardOldestPolicy;
import java.util.concurrent.ThreadPoolExecutor.DiscardPolicy;
import org.jspecify.annotations.Nullable;

/** Converts between the JDK's reject handlers and Sluice's, in both directions. */
public final class JdkHandlers {

    /** The refusal that a user's JDK handler is handling, in case that passes it on to one of Sluice's. */
    private static final ThreadLocal<@Nullable Refusal> IN_HAND = new ThreadLocal<>();

    private JdkHandlers() {}

    public static RejectHandler fromJdk(RejectedExecutionHandler handler) {
        requireNonNull(handler, "the reject handler is null. Give one, such as new AbortPolicy().");
        return handler instanceof SluiceAsJdk adapter ? adapter.handler : new JdkAsSluice(handler);
    }

    public static RejectedExecutionHandler toJdk(RejectHandler handler) {
        return handler instanceof JdkAsSluice adapter ? adapter.handler : new SluiceAsJdk(handler);
    }

    public static boolean evictsOldest(RejectHandler handler) {
        return handler.equals(RejectHandler.discardOldest()) || toJdk(handler).getClass() == DiscardOldestPolicy.class;
    }

    private record JdkAsSluice(RejectedExecutionHandler handler) implements RejectHandler {

        /** The stock policies are acted out here, not called, so that their tasks are counted and their futures end. */
        @Override
        public void onReject(Rejection rejection) {
            Refusal refusal = (Refusal) rejection;
            Class<?> policy = handler.getClass();
            if (policy == AbortPolicy.class) {
                throw refusal.toException();
            } else if (policy == CallerRunsPolicy.class && refusal.reason() != RejectReason.SHUTDOWN) {
                refusal.runInCallerAndThrow();
            } else if (policy == CallerRunsPolicy.class || policy == DiscardPolicy.class) {
                discard(refusal);
            } else if (policy == DiscardOldestPolicy.class) {
                replaceOldest(refusal);
            } else {
                handOver(refusal);
            }
        }

        private static void replaceOldest(Refusal refusal) {
            boolean jdkRules = refusal.manager().followsJdkRules();
            if (refusal.replaceOldest(jdkRules)) {
                return;
            }
            if (refusal.reason() == RejectReason.FULL && !jdkRules) {
                throw refusal.toException();
            }
            discard(refusal);
        }

        private static void discard(Refusal refusal) {
            boolean jdkRules = refusal.manager().followsJdkRules();
            if (refusal.reason() == RejectReason.NO_THREAD && !jdkRules) {
                throw refusal.toException();
            }
            refusal.discard(jdkRules);
        }

        private void handOver(Refusal refusal) {
            refusal.checkMayRunElsewhere(); // It is given the task itself, and could run it at once.
            Refusal outer = IN_HAND.get();
            IN_HAND.set(refusal);
            try {
                handler.rejectedExecution(refusal.runnable(), refusal.manager().face());
            } finally {
                IN_HAND.set(outer);
            }
            refusal.takenOver();
        }

        @Override
        public String toString() {
            return handler.getClass().getName();
        }
    }

    /** What {@code getRejectedExecutionHandler} gives to a library that wraps the handler, as Dropwizard does. */
    private record SluiceAsJdk(RejectHandler handler) implements RejectedExecutionHandler {

        @Override
        public void rejectedExecution(Runnable task, ThreadPoolExecutor executor) {
            Refusal refusal = IN_HAND.get();
            if (refusal == null || refusal.runnable() != task) {
                throw new RejectedExecutionException("Sluice's " + handler + " handles only what its own pool refuses,"
                        + " and was given a " + task.getClass().getName());
            }
            refusal.consult(handler);
        }
    }
}

package dev.sluice.internal.submit;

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

    /** The rejection that a user's JDK handler is handling, in case that passes it on to one of Sluice's. */
    private static final ThreadLocal<@Nullable RejectionImpl> HANDLING = new ThreadLocal<>();

    private JdkHandlers() {}

    public static RejectHandler fromJdk(RejectedExecutionHandler handler) {
        requireNonNull(handler, "the reject handler is null. Give one, such as new AbortPolicy().");
        return handler instanceof SluiceAsJdk adapter ? adapter.handler : new JdkAsSluice(handler);
    }

    public static RejectedExecutionHandler toJdk(RejectHandler handler) {
        return handler instanceof JdkAsSluice adapter ? adapter.handler : new SluiceAsJdk(handler);
    }

    @SuppressWarnings("ReferenceEquality") // There is one such handler.
    public static boolean evictsOldest(RejectHandler handler) {
        return handler == RejectHandler.discardOldest() || toJdk(handler).getClass() == DiscardOldestPolicy.class;
    }

    private record JdkAsSluice(RejectedExecutionHandler handler) implements RejectHandler {

        /** The stock policies are not called but carried out here, so that their tasks are counted and their futures end. */
        @Override
        public void onReject(Rejection rejection) {
            RejectionImpl rejected = (RejectionImpl) rejection;
            Class<?> policy = handler.getClass();
            if (policy == AbortPolicy.class) {
                throw rejected.toException();
            } else if (policy == CallerRunsPolicy.class && rejected.reason() != RejectReason.SHUTDOWN) {
                rejected.runInCallerAndThrow();
            } else if (policy == CallerRunsPolicy.class || policy == DiscardPolicy.class) {
                discard(rejected);
            } else if (policy == DiscardOldestPolicy.class) {
                replaceOldest(rejected);
            } else {
                handOver(rejected);
            }
        }

        private static void replaceOldest(RejectionImpl rejected) {
            boolean jdkRules = rejected.rules().jdkRules();
            if (rejected.replaceOldest(jdkRules)) {
                return;
            }
            if (rejected.reason().isLackOfRoom() && !jdkRules) {
                throw rejected.toException();
            }
            discard(rejected);
        }

        private static void discard(RejectionImpl rejected) {
            boolean jdkRules = rejected.rules().jdkRules();
            if (rejected.reason() == RejectReason.NO_THREAD && !jdkRules) {
                throw rejected.toException();
            }
            rejected.discard(jdkRules);
        }

        private void handOver(RejectionImpl rejected) {
            rejected.checkMayRunElsewhere(); // It is given the task itself, and could run it at once.
            RejectionImpl outer = HANDLING.get();
            HANDLING.set(rejected);
            try {
                handler.rejectedExecution(rejected.runnable(), rejected.rules().executor());
            } finally {
                HANDLING.set(outer);
            }
            rejected.onHandlerReturned();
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
            RejectionImpl rejected = HANDLING.get();
            if (rejected == null || rejected.runnable() != task) {
                throw new RejectedExecutionException("Sluice's " + handler + " handles only what its own pool rejects,"
                        + " and was given a " + task.getClass().getName());
            }
            rejected.callHandler(handler);
        }
    }
}

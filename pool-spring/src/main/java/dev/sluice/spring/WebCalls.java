package dev.sluice.spring;

import com.google.common.util.concurrent.ForwardingFuture;
import com.google.common.util.concurrent.ListenableFuture;
import dev.sluice.api.DeadlineException;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.async.AsyncRequestTimeoutException;
import org.springframework.web.context.request.async.CallableProcessingInterceptor;

/**
 * Answers a request whose {@code Callable} a pool has dropped. Spring MVC never reads the future, and only its own task
 * can send the answer. So that task is run elsewhere, and this interceptor fails it before it reaches the controller's
 * code.
 */
final class WebCalls implements CallableProcessingInterceptor {

    private static final String ATTRIBUTE = WebCalls.class.getName();

    /** Set while a dropped task is run for its answer. The request cannot hold it, since it may be over by then. */
    private static final ThreadLocal<@Nullable Throwable> ANSWER = new ThreadLocal<>();

    /** Called on the request's thread. Returns the future to give to Spring MVC. */
    static <T extends @Nullable Object> Future<T> answerIfDropped(
            Runnable task, Submission submission, Future<T> future) {
        RequestAttributes request = RequestContextHolder.getRequestAttributes();
        if (request == null
                || request.getAttribute(ATTRIBUTE, RequestAttributes.SCOPE_REQUEST) == null
                || !(future instanceof ListenableFuture<T> listenable)) {
            return future;
        }
        // Not on the thread that drops it, which may be another request's: the interceptors would clear its context.
        submission.ifDropped(listenable, cause -> ForkJoinPool.commonPool().execute(() -> answer(task, cause)));
        return new ForwardingFuture.SimpleForwardingFuture<T>(future) {
            @Override
            public boolean cancel(boolean mayInterruptIfRunning) {
                submission.abandon(); // Spring MVC cancels when it has an answer of its own.
                return super.cancel(mayInterruptIfRunning);
            }
        };
    }

    /** Overload gets the status 503 that the request would have had when it timed out. */
    private static void answer(Runnable task, Throwable cause) {
        boolean overload = cause instanceof DeadlineException || cause instanceof CancellationException;
        ANSWER.set(overload ? new AsyncRequestTimeoutException().initCause(cause) : cause);
        try {
            task.run();
        } finally {
            ANSWER.remove();
        }
    }

    /** Marks the request, since a dropped task may be run only if this interceptor will stop it. */
    @Override
    public <T> void beforeConcurrentHandling(NativeWebRequest request, Callable<T> task) {
        request.setAttribute(ATTRIBUTE, true, RequestAttributes.SCOPE_REQUEST);
    }

    @Override
    public <T> void preProcess(NativeWebRequest request, Callable<T> task) throws Exception {
        Throwable answer = ANSWER.get();
        if (answer != null) {
            ReflectionUtils.rethrowException(answer);
        }
    }
}

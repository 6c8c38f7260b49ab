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
 * Responds to a request whose {@code Callable} a pool will never run, as when it expired or was discarded. Spring MVC
 * never reads the future, and only its own task can send the response. So that task is run on another thread, and this
 * interceptor fails it before it reaches the controller's code.
 */
final class UnrunCallableInterceptor implements CallableProcessingInterceptor {

    private static final String ATTRIBUTE = UnrunCallableInterceptor.class.getName();

    /** Set while such a task is run to send its response. The request cannot hold it, since it may be over by then. */
    private static final ThreadLocal<@Nullable Throwable> FAILURE = new ThreadLocal<>();

    /** Called on the request's thread. Returns the future to give to Spring MVC. */
    static <T extends @Nullable Object> Future<T> respondIfNeverRun(
            Runnable task, Submission submission, Future<T> future) {
        RequestAttributes request = RequestContextHolder.getRequestAttributes();
        if (request == null
                || request.getAttribute(ATTRIBUTE, RequestAttributes.SCOPE_REQUEST) == null
                || !(future instanceof ListenableFuture<T> listenable)) {
            return future;
        }
        // Not on the thread that discards it, which may be another request's: the interceptors would clear its context.
        submission.ifNeverRun(listenable, cause -> ForkJoinPool.commonPool().execute(() -> respond(task, cause)));
        return new ForwardingFuture.SimpleForwardingFuture<T>(future) {
            @Override
            public boolean cancel(boolean mayInterruptIfRunning) {
                submission.preventStart(); // Spring MVC cancels when it has a response of its own.
                return super.cancel(mayInterruptIfRunning);
            }
        };
    }

    /** Overload gets the status 503 that the request would have had when it timed out. */
    private static void respond(Runnable task, Throwable cause) {
        boolean overload = cause instanceof DeadlineException || cause instanceof CancellationException;
        FAILURE.set(overload ? new AsyncRequestTimeoutException().initCause(cause) : cause);
        try {
            task.run();
        } finally {
            FAILURE.remove();
        }
    }

    /** Marks the request, since the task may be run only if this interceptor will stop it. */
    @Override
    public <T> void beforeConcurrentHandling(NativeWebRequest request, Callable<T> task) {
        request.setAttribute(ATTRIBUTE, true, RequestAttributes.SCOPE_REQUEST);
    }

    @Override
    public <T> void preProcess(NativeWebRequest request, Callable<T> task) throws Exception {
        Throwable failure = FAILURE.get();
        if (failure != null) {
            ReflectionUtils.rethrowException(failure);
        }
    }
}

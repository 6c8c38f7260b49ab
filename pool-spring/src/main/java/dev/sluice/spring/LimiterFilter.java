package dev.sluice.spring;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.collect.Comparators;
import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.Limiter;
import dev.sluice.api.PoolConfig;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.web.filter.OncePerRequestFilter;

/** Has each request hold one permit of a limiter, and answers 503 to those that the limiter rejects. */
final class LimiterFilter extends OncePerRequestFilter {

    private static final String RETRY_AFTER_SECONDS = "1";

    /** An asynchronous request that lasts longer is taken for a stream or a long poll, which is no load. */
    private static final Duration ASYNC_HOLD = Duration.ofSeconds(1);

    private final Limiter limiter;
    private final Predicate<HttpServletRequest> exempt;

    LimiterFilter(Limiter limiter, Predicate<HttpServletRequest> exempt) {
        this.limiter = limiter;
        this.exempt = exempt;
    }

    @Override
    protected boolean shouldNotFilter(HttpServletRequest request) {
        return exempt.test(request);
    }

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws ServletException, IOException {
        Limiter.Permit permit;
        try {
            permit = limiter.acquire();
        } catch (RejectedExecutionException e) {
            reject(response);
            return;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            reject(response);
            return;
        }
        try {
            chain.doFilter(request, response);
            PoolConfig config = limiter.config();
            if (request.isAsyncStarted() && config.adaptive() == AdaptiveMode.ON) {
                Duration hold = Comparators.max(ASYNC_HOLD, config.maxWait().orElse(Duration.ZERO));
                request.getAsyncContext().addListener(new AsyncRelease(permit, response, hold));
            } else {
                permit.release(failureOf(response));
            }
        } catch (Throwable thrown) {
            permit.release(thrown);
            throw thrown;
        }
    }

    /** Not {@code sendError}, whose dispatch to the error page would run the application's filters and a controller. */
    private static void reject(HttpServletResponse response) {
        response.setStatus(HttpServletResponse.SC_SERVICE_UNAVAILABLE);
        response.setHeader(HttpHeaders.RETRY_AFTER, RETRY_AFTER_SECONDS);
    }

    private static @Nullable Throwable failureOf(HttpServletResponse response) {
        int status = response.getStatus();
        return status >= HttpServletResponse.SC_INTERNAL_SERVER_ERROR ? new ErrorStatus(status) : null;
    }

    /** A 5xx answer as a failure. It has no stack trace, which would show only this filter. */
    private static final class ErrorStatus extends Exception {
        private static final long serialVersionUID = 1;

        ErrorStatus(int status) {
            super("The answer had status " + status + ".", null, false, false);
        }
    }

    /** Releases a permit when its asynchronous request ends, or has held it for long enough. */
    private static final class AsyncRelease implements AsyncListener {
        private final CompletableFuture<@Nullable Throwable> failure = new CompletableFuture<>();
        private final HttpServletResponse response;

        @SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for the release.
        AsyncRelease(Limiter.Permit permit, HttpServletResponse response, Duration hold) {
            this.response = response;
            failure.completeOnTimeout(null, NANOSECONDS.convert(hold), NANOSECONDS)
                    .thenAccept(permit::release);
        }

        @Override
        public void onComplete(AsyncEvent event) {
            failure.complete(failureOf(response));
        }

        @Override
        public void onError(AsyncEvent event) {
            failure.complete(event.getThrowable());
        }

        @Override
        public void onTimeout(AsyncEvent event) {
            // The application now chooses the status, and onComplete follows.
        }

        @Override
        public void onStartAsync(AsyncEvent event) {
            event.getAsyncContext().addListener(this); // The container drops its listeners at each new start.
        }
    }
}

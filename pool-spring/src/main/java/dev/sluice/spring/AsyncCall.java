package dev.sluice.spring;

import dev.sluice.api.Labelled;
import dev.sluice.api.Lane;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Method;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.interceptor.AsyncExecutionInterceptor;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * One call of an {@code @Async} method. The task that Spring makes of it hides which method it is, and swallows what a
 * {@code void} one throws. This shows both to the pool.
 */
final class AsyncCall implements MethodInvocation, Labelled {

    private static final ThreadLocal<@Nullable AsyncCall> BEING_SUBMITTED = new ThreadLocal<>();

    private final MethodInvocation invocation;

    /** Only the thread that runs the method uses this. */
    private @Nullable Throwable thrown;

    AsyncCall(MethodInvocation invocation) {
        this.invocation = invocation;
    }

    /** What to submit for {@code task}, which need not be an {@code @Async} call. */
    static <T extends @Nullable Object> Submission.OfCallable<T> submissionOf(Callable<T> task, Lane lane) {
        AsyncCall call =
                task.getClass().getNestHost() == AsyncExecutionInterceptor.class ? BEING_SUBMITTED.get() : null;
        if (call == null) {
            return new Submission.OfCallable<>(task, Submission.labelOf(task));
        }
        Submission.OfCallable<T> submission = new Submission.OfCallable<T>(() -> call.run(task), call);
        if (!Future.class.isAssignableFrom(call.getMethod().getReturnType())) {
            submission.ifSkipped(cause -> PoolLog.error(lane, call.label() + " did not run", cause));
        }
        return submission;
    }

    @Nullable
    Object submitThrough(AsyncExecutionInterceptor interceptor) throws Throwable {
        AsyncCall outer = BEING_SUBMITTED.get();
        BEING_SUBMITTED.set(this);
        try {
            return interceptor.invoke(this);
        } finally {
            BEING_SUBMITTED.set(outer);
        }
    }

    private <T extends @Nullable Object> T run(Callable<T> task) throws Exception {
        T result = task.call();
        if (thrown != null) { // Spring's handler has had it. The pool only counts it.
            ReflectionUtils.rethrowException(thrown);
        }
        return result;
    }

    @Override
    public String label() {
        return ClassUtils.getQualifiedMethodName(getMethod());
    }

    @Override
    public @Nullable Object proceed() throws Throwable {
        try {
            return invocation.proceed();
        } catch (Throwable failure) {
            thrown = failure;
            throw failure;
        }
    }

    @Override
    public Method getMethod() {
        return invocation.getMethod();
    }

    @Override
    public @Nullable Object[] getArguments() {
        return invocation.getArguments();
    }

    @Override
    public @Nullable Object getThis() {
        return invocation.getThis();
    }

    @Override
    public AccessibleObject getStaticPart() {
        return invocation.getStaticPart();
    }
}

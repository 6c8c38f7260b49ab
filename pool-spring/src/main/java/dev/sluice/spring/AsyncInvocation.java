package dev.sluice.spring;

import dev.sluice.api.Labelled;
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
 * One call of an {@code @Async} method. Spring's own task for the call hides which method it is, and swallows what a
 * {@code void} method throws. This class gives the pool the method's name as a label, and the exception as a failure.
 */
final class AsyncInvocation implements MethodInvocation, Labelled {

    private static final ThreadLocal<@Nullable AsyncInvocation> BEING_SUBMITTED = new ThreadLocal<>();

    private final MethodInvocation invocation;

    /** Only the thread that runs the method uses this. */
    private @Nullable Throwable thrown;

    AsyncInvocation(MethodInvocation invocation) {
        this.invocation = invocation;
    }

    /** What to submit for {@code task}, which need not be an {@code @Async} call. */
    static <T extends @Nullable Object> Submission.OfCallable<T> submissionOf(Callable<T> task) {
        AsyncInvocation call = invocationOf(task);
        return call == null
                ? new Submission.OfCallable<T>(task, Submission.labelOf(task))
                : new Submission.OfCallable<T>(() -> call.run(task), call);
    }

    /** Whether {@code task} calls a method whose caller gets no future. */
    static boolean isVoid(Callable<?> task) {
        AsyncInvocation call = invocationOf(task);
        return call != null && !Future.class.isAssignableFrom(call.getMethod().getReturnType());
    }

    /** The call for which Spring made {@code task}, or null if it is some other task. */
    private static @Nullable AsyncInvocation invocationOf(Callable<?> task) {
        return task.getClass().getNestHost() == AsyncExecutionInterceptor.class ? BEING_SUBMITTED.get() : null;
    }

    @Nullable
    Object submitThrough(AsyncExecutionInterceptor interceptor) throws Throwable {
        AsyncInvocation outer = BEING_SUBMITTED.get();
        BEING_SUBMITTED.set(this);
        try {
            return interceptor.invoke(this);
        } finally {
            BEING_SUBMITTED.set(outer);
        }
    }

    private <T extends @Nullable Object> T run(Callable<T> task) throws Exception {
        T result = task.call();
        if (thrown != null) { // Spring's exception handler has seen it. It is rethrown for the pool to count.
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

package dev.sluice.tracing;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import io.opentelemetry.api.GlobalOpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.context.Scope;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.function.Executable;

/** A task, of a named class, that notes the span it runs in. */
final class Probe implements Runnable, Callable<String>, Supplier<String> {

    /** The id of the current span when there is none. */
    static final String NO_SPAN = Span.getInvalid().getSpanContext().getSpanId();

    private final CompletableFuture<String> span = new CompletableFuture<>();
    private volatile Thread thread;

    static String currentSpan() {
        return Span.current().getSpanContext().getSpanId();
    }

    /** Runs {@code action} in a new span, and returns that span's id. */
    @SuppressWarnings("try") // The scope is there to be closed.
    static String inSpan(Executable action) throws Throwable {
        Span span = GlobalOpenTelemetry.getTracer("test").spanBuilder("request").startSpan();
        try (Scope scope = span.makeCurrent()) {
            String id = span.getSpanContext().getSpanId();
            assertNotEquals(NO_SPAN, id, "the agent is not attached");
            action.execute();
            assertEquals(id, currentSpan(), "the submitter lost its span");
            return id;
        } finally {
            span.end();
        }
    }

    // The agent instruments run and call, so each is its own way in.

    @Override
    public void run() {
        look();
    }

    @Override
    public String call() {
        return look();
    }

    @Override
    public String get() {
        return look();
    }

    String look() {
        thread = Thread.currentThread();
        span.complete(currentSpan());
        return "looked";
    }

    String awaitSpan() throws Exception {
        return span.get(20, SECONDS);
    }

    Thread thread() {
        return thread;
    }
}

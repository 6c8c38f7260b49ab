package dev.sluice.tracing;

import com.alibaba.ttl.TransmittableThreadLocal;
import io.opentelemetry.api.GlobalOpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.context.Scope;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.junit.jupiter.api.function.Executable;

/** An agent, and the kind of context that it carries. */
enum Agent {
    OPEN_TELEMETRY {
        @Override
        String current() {
            return Span.current().getSpanContext().isValid()
                    ? Span.current().getSpanContext().getSpanId()
                    : NONE;
        }

        @Override
        @SuppressWarnings("try") // The scope is there to be closed.
        void inNewContext(Executable action) throws Throwable {
            Span span =
                    GlobalOpenTelemetry.getTracer("test").spanBuilder("request").startSpan();
            try (Scope scope = span.makeCurrent()) {
                action.execute();
            } finally {
                span.end();
            }
        }
    },

    TTL {
        @Override
        String current() {
            return USER.get();
        }

        @Override
        void inNewContext(Executable action) throws Throwable {
            USER.set(UUID.randomUUID().toString());
            try {
                action.execute();
            } finally {
                USER.remove();
            }
        }
    };

    static final String NONE = "none";

    /** Those that the build has attached to this JVM. */
    static final List<Agent> ATTACHED = Pattern.compile(",")
            .splitAsStream(System.getProperty("agents"))
            .map(Agent::valueOf)
            .toList();

    private static final ThreadLocal<String> USER = TransmittableThreadLocal.withInitial(() -> NONE);

    abstract String current();

    abstract void inNewContext(Executable action) throws Throwable;
}

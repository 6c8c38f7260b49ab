package dev.sluice.tracing;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;
import org.junit.jupiter.api.function.Executable;

/** A task, of a named class, that notes the context it runs in: one value for each attached agent. */
final class Probe implements Runnable, Callable<String>, Supplier<String> {

    static final List<String> NO_CONTEXT = Collections.nCopies(Agent.ATTACHED.size(), Agent.NONE);

    private final BlockingQueue<List<String>> contexts = new LinkedBlockingQueue<>();
    private volatile Thread thread;

    static List<String> currentContext() {
        return Agent.ATTACHED.stream().map(Agent::current).toList();
    }

    /** Runs {@code action} in a new context, and returns that. */
    static List<String> inRequest(Executable action) throws Throwable {
        List<String> context = new ArrayList<>();
        Executable request = () -> {
            context.addAll(currentContext());
            assertFalse(context.contains(Agent.NONE), "an agent is not attached");
            action.execute();
            assertEquals(context, currentContext(), "the submitter lost its context");
        };
        for (Agent agent : Agent.ATTACHED) {
            Executable inner = request;
            request = () -> agent.inNewContext(inner);
        }
        request.execute();
        return context;
    }

    // The OpenTelemetry agent instruments run and call, so each is its own way in.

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
        contexts.add(currentContext());
        return "looked";
    }

    /** The context of the next run. */
    List<String> awaitContext() throws InterruptedException {
        List<String> context = contexts.poll(20, SECONDS);
        assertNotNull(context, "the task did not run");
        return context;
    }

    Thread thread() {
        return thread;
    }
}

package dev.sluice.internal.worker;

import java.lang.ref.WeakReference;
import java.util.Deque;
import java.util.LinkedList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The threads of workers that have retired, until they have died. Termination waits for them. */
public final class ExitingThreads {

    /** Weak, so that a dead thread, and its class loader, is not kept until the next one retires. */
    @SuppressWarnings("JdkObsolete") // An ArrayDeque adds first and grows second, and is left broken if that fails.
    private final Deque<WeakReference<Thread>> threads = new LinkedList<>();

    public synchronized void add(Thread thread) {
        // Threads die in about the order that they retire, so pruning from the front keeps the list short.
        while (!threads.isEmpty() && !isAlive(threads.element().get())) {
            threads.remove();
        }
        threads.add(new WeakReference<>(thread));
    }

    public synchronized void forEach(Consumer<Thread> action) {
        for (WeakReference<Thread> reference : threads) {
            Thread thread = reference.get();
            if (thread != null) {
                action.accept(thread);
            }
        }
    }

    private static boolean isAlive(@Nullable Thread thread) {
        return thread != null && thread.isAlive();
    }
}

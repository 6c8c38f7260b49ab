package dev.sluice.internal.worker;

import dev.sluice.internal.util.Platform;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The threads of workers that have retired, until they have died. Termination waits for them. */
public final class ExitingThreads {

    /**
     * Striped, since with a thread per task many exit at once. Each list is its own lock. The references are weak, so that
     * a dead thread, and its class loader, is not kept until the next one retires.
     */
    private final List<Deque<WeakReference<Thread>>> stripes = new ArrayList<>();

    private final Platform platform;

    @SuppressWarnings("JdkObsolete") // An ArrayDeque adds first and grows second, and is left broken if that fails.
    public ExitingThreads(Platform platform) {
        this.platform = platform;
        for (int i = 0; i < platform.stripes(); i++) {
            stripes.add(new LinkedList<>());
        }
    }

    public void addCurrentThread() {
        Deque<WeakReference<Thread>> threads = stripes.get(platform.stripe());
        synchronized (threads) {
            // Checking two for each one added keeps the list short, even if some thread blocks in a listener for good.
            for (int checked = 0; checked < 2 && !threads.isEmpty(); checked++) {
                if (isAlive(threads.element().get())) {
                    threads.add(threads.element());
                }
                threads.remove();
            }
            threads.add(new WeakReference<>(Thread.currentThread()));
        }
    }

    public void forEach(Consumer<Thread> action) {
        for (Deque<WeakReference<Thread>> threads : stripes) {
            synchronized (threads) {
                for (WeakReference<Thread> reference : threads) {
                    Thread thread = reference.get();
                    if (thread != null) {
                        action.accept(thread);
                    }
                }
            }
        }
    }

    private static boolean isAlive(@Nullable Thread thread) {
        return thread != null && thread.isAlive();
    }
}

package dev.sluice.internal.task;

import dev.sluice.internal.wait.Platform;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A node in a future's stack of those to tell when it ends: a sleeping thread, or a listener. */
final class Watcher {

    private record Listener(Runnable action, Executor executor, AtomicBoolean called) {}

    private final @Nullable Listener listener;
    private volatile @Nullable Thread sleeper;
    private volatile @Nullable Watcher below;

    private Watcher(@Nullable Listener listener, @Nullable Thread sleeper) {
        this.listener = listener;
        this.sleeper = sleeper;
    }

    static Watcher listener(Runnable action, Executor executor) {
        return new Watcher(new Listener(action, executor, new AtomicBoolean()), null);
    }

    static Watcher sleeper() {
        return new Watcher(null, Thread.currentThread());
    }

    void stackOn(@Nullable Watcher top) {
        below = top;
    }

    void abandon() {
        sleeper = null;
    }

    /** Only abandoned nodes are ever skipped, so racing calls can at worst put one of those back. */
    void unlinkAbandoned() {
        Watcher kept = this;
        for (Watcher node = below; node != null; node = node.below) {
            if (node.listener == null && node.sleeper == null) {
                kept.below = node.below;
            } else {
                kept = node;
            }
        }
    }

    /** Wakes the sleepers first, since a listener may be slow, and then calls the listeners, oldest first. */
    static void notifyAll(@Nullable Watcher top, Platform platform, @Nullable Referee watching) {
        Deque<Watcher> listeners = null;
        for (Watcher node = top; node != null; node = node.below) {
            Thread thread = node.sleeper;
            if (thread != null) {
                platform.unpark(thread);
            } else if (node.listener != null) {
                listeners = listeners == null ? new ArrayDeque<>(2) : listeners;
                listeners.push(node);
            }
        }
        if (listeners != null) {
            if (watching != null) {
                watching.callbacksFollow();
            }
            listeners.forEach(Watcher::callListener);
        }
    }

    /** Does nothing the second time: whoever ends the future and whoever adds the listener may both get here. */
    void callListener() {
        if (listener == null || listener.called.getAndSet(true)) {
            return;
        }
        try {
            listener.executor.execute(listener.action);
        } catch (Throwable thrown) {
            String type = listener.action.getClass().getName();
            System.getLogger("dev.sluice").log(Level.ERROR, "A future's listener, " + type + ", failed", thrown);
        }
    }
}

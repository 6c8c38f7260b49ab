package dev.sluice.internal.task;

import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.Log.Message;
import dev.sluice.internal.util.Platform;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A node in a future's stack of those to tell when it ends: a sleeping thread, or a listener. */
final class WaitNode {

    private static final Message LISTENER = new Message("a future's listener,");

    private record Listener(Runnable action, @Nullable Executor executor, AtomicBoolean called) {}

    private final @Nullable Listener listener;
    private volatile @Nullable Thread sleeper;
    private volatile @Nullable WaitNode below;
    private @Nullable WaitNode newerListener;

    private WaitNode(@Nullable Listener listener, @Nullable Thread sleeper) {
        this.listener = listener;
        this.sleeper = sleeper;
    }

    /** With no {@code executor}, the action is called directly. */
    static WaitNode listener(Runnable action, @Nullable Executor executor) {
        return new WaitNode(new Listener(action, executor, new AtomicBoolean()), null);
    }

    static WaitNode sleeper() {
        return new WaitNode(null, Thread.currentThread());
    }

    void stackOn(@Nullable WaitNode top) {
        below = top;
    }

    void abandon() {
        sleeper = null;
    }

    /** Only abandoned nodes are ever skipped, so racing calls can at worst put one of those back. */
    void unlinkAbandoned() {
        WaitNode kept = this;
        for (WaitNode node = below; node != null; node = node.below) {
            if (node.listener == null && node.sleeper == null) {
                kept.below = node.below;
            } else {
                kept = node;
            }
        }
    }

    /** Wakes the sleepers, and returns whether there is any listener. */
    static boolean wakeSleepers(@Nullable WaitNode top, Platform platform) {
        boolean listened = false;
        for (WaitNode node = top; node != null; node = node.below) {
            Thread thread = node.sleeper;
            if (thread != null) {
                platform.unpark(thread);
            }
            listened |= node.listener != null;
        }
        return listened;
    }

    /** Calls the listeners, oldest first, of a stack that the caller has taken. It allocates nothing. */
    static void callListeners(@Nullable WaitNode top) {
        WaitNode oldest = null;
        for (WaitNode node = top; node != null; node = node.below) {
            if (node.listener != null) {
                node.newerListener = oldest;
                oldest = node;
            }
        }
        for (WaitNode node = oldest; node != null; node = node.newerListener) {
            node.callListener();
        }
    }

    /** Does nothing the second time: whoever ends the future and whoever adds the listener may both get here. */
    void callListener() {
        if (listener == null || listener.called.getAndSet(true)) {
            return;
        }
        try {
            if (listener.executor == null) {
                listener.action.run();
            } else {
                listener.executor.execute(listener.action);
            }
        } catch (Throwable thrown) {
            Log.threw(null, LISTENER, listener.action, thrown);
        }
    }
}

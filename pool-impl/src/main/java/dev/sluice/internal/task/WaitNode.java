package dev.sluice.internal.task;

import dev.sluice.internal.util.Log;
import dev.sluice.internal.util.Log.Message;
import dev.sluice.internal.util.Platform;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A node in a future's stack of waiters: a parked thread, or a listener. */
final class WaitNode {

    private static final Message LISTENER = new Message("a future's listener,");

    private record Listener(Runnable action, @Nullable Executor executor, AtomicBoolean called) {}

    private final @Nullable Listener listener;
    private volatile @Nullable Thread thread;
    private volatile @Nullable WaitNode next;
    private @Nullable WaitNode newerListener;

    private WaitNode(@Nullable Listener listener, @Nullable Thread thread) {
        this.listener = listener;
        this.thread = thread;
    }

    /** With no executor, the action runs on the thread that ends the future. */
    static WaitNode forListener(Runnable action, @Nullable Executor executor) {
        return new WaitNode(new Listener(action, executor, new AtomicBoolean()), null);
    }

    static WaitNode forCurrentThread() {
        return new WaitNode(null, Thread.currentThread());
    }

    void setNext(@Nullable WaitNode top) {
        next = top;
    }

    /** The thread has stopped waiting. */
    void cancel() {
        thread = null;
    }

    /** Only cancelled nodes are ever skipped, so racing calls can at worst link one of those in again. */
    void unlinkCancelled() {
        WaitNode kept = this;
        for (WaitNode node = next; node != null; node = node.next) {
            if (node.listener == null && node.thread == null) {
                kept.next = node.next;
            } else {
                kept = node;
            }
        }
    }

    /** Wakes the threads, and returns whether there is any listener. */
    static boolean wakeWaiters(@Nullable WaitNode top, Platform platform) {
        boolean hasListener = false;
        for (WaitNode node = top; node != null; node = node.next) {
            Thread parked = node.thread;
            if (parked != null) {
                platform.unpark(parked);
            }
            hasListener |= node.listener != null;
        }
        return hasListener;
    }

    /** Calls the listeners, oldest first, of a stack that the caller has taken. It allocates nothing. */
    static void callListeners(@Nullable WaitNode top) {
        WaitNode oldest = null;
        for (WaitNode node = top; node != null; node = node.next) {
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

package dev.sluice.internal.lane;

import dev.sluice.internal.task.TaskFuture;
import dev.sluice.internal.util.IntrusiveList;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The tasks of one child executor that have left their threads, each until its future's callbacks have returned. */
final class DetachedTasks {

    static class Entry extends IntrusiveList.Node<Entry> {
        private final TaskFuture<?> task;

        /** The thread that is ending it. That thread reads this only to find itself, and so needs no ordering. */
        @Nullable
        Thread finisher;

        Entry(TaskFuture<?> task) {
            this.task = task;
        }
    }

    private final IntrusiveList<Entry> entries = new IntrusiveList<>();

    /** Those whose endings have not been recorded. */
    private final AtomicInteger running = new AtomicInteger();

    private boolean used;

    synchronized boolean wasUsed() {
        return used;
    }

    synchronized void add(Entry entry) {
        used = true;
        entries.add(entry);
        running.incrementAndGet();
    }

    void onEnding() {
        running.decrementAndGet();
    }

    synchronized void remove(Entry entry) {
        entries.remove(entry);
    }

    int running() {
        return running.get();
    }

    synchronized boolean isEmpty() {
        return entries.isEmpty();
    }

    synchronized boolean isCurrentThreadFinishing() {
        AtomicBoolean found = new AtomicBoolean();
        entries.forEach(entry -> found.compareAndSet(false, entry.finisher == Thread.currentThread()));
        return found.get();
    }

    /** Outside the monitor, since a cancel runs users' code. */
    void cancelAll() {
        List<TaskFuture<?>> tasks = new ArrayList<>();
        synchronized (this) {
            entries.forEach(entry -> tasks.add(entry.task));
        }
        tasks.forEach(task -> task.cancelNow(true));
    }
}

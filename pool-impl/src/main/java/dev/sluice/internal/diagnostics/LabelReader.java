package dev.sluice.internal.diagnostics;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.api.Labelled;
import dev.sluice.internal.util.Platform;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Calls users' {@code label()} methods on a thread of its own, and goes on without one that blocks. A synchronized label
 * of a task whose {@code run} is synchronized would otherwise hang the dump or the stop that is meant to deal with it.
 */
final class LabelReader implements Runnable {

    // A second in all. Counting short waits keeps a pause of the whole JVM from using it up.
    private static final int MAX_WAITS = 20;
    private static final long WAIT_MILLIS = 50;

    /** The classes that a reader is stuck in. They are not asked meanwhile, which bounds the time and the threads. */
    private static final Map<Class<?>, LabelReader> STUCK = new ConcurrentHashMap<>();

    /** Set on a reader's thread, so that a label which takes a dump does not start readers without end. */
    private static final ThreadLocal<@Nullable LabelReader> READING = new ThreadLocal<>();

    private final List<Labelled> tasks;
    private final @Nullable String[] labels;

    // Written under this object's lock, as the labels are.
    private volatile int next;
    private boolean finished;

    private LabelReader(List<Labelled> tasks, @Nullable String[] labels, int first) {
        this.tasks = tasks;
        this.labels = labels;
        next = first;
    }

    /** The label of each task, or null where it gave none in time. */
    static List<@Nullable String> read(List<Labelled> tasks) {
        @Nullable String[] labels = new String[tasks.size()];
        int next = READING.get() == null ? 0 : labels.length;
        while (next < labels.length) {
            next = isStuck(tasks.get(next)) ? next + 1 : new LabelReader(tasks, labels, next).startAndAwait();
        }
        return Arrays.<@Nullable String>asList(labels);
    }

    private static boolean isStuck(Labelled task) {
        return STUCK.containsKey(task.getClass());
    }

    /** Reads until the end, or until a label blocks, and returns where to go on. */
    private int startAndAwait() {
        Thread thread = Platform.system().newDaemon(this);
        thread.setName("sluice-labels");
        try {
            thread.start();
        } catch (OutOfMemoryError noThread) { // A dump is most needed then, so it goes on without the labels.
            return labels.length;
        }
        for (int waits = 0; thread.isAlive() && waits < MAX_WAITS; waits++) {
            Uninterruptibles.joinUninterruptibly(thread, WAIT_MILLIS, MILLISECONDS);
        }
        return giveUp();
    }

    private synchronized int giveUp() {
        if (!finished && next < labels.length) {
            STUCK.put(tasks.get(next).getClass(), this);
        }
        finished = true;
        return next + 1;
    }

    @Override
    public void run() {
        try {
            READING.set(this);
            boolean wanted = true;
            while (wanted && next < labels.length) {
                Labelled task = tasks.get(next);
                wanted = record(isStuck(task) ? null : ask(task));
            }
        } finally {
            exit();
        }
    }

    private static String ask(Labelled task) {
        try {
            return Objects.requireNonNull(task.label());
        } catch (Throwable thrown) {
            return task.getClass().getName() + " (its label() threw "
                    + thrown.getClass().getName() + ")";
        }
    }

    /** Returns false if the caller of {@link #read} has gone on without this label. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
    private synchronized boolean record(@Nullable String label) {
        if (!finished) {
            labels[next++] = label;
        }
        return !finished;
    }

    private synchronized void exit() {
        finished = true;
        if (next < labels.length) {
            STUCK.remove(tasks.get(next).getClass(), this);
        }
    }
}

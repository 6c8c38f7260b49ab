package dev.sluice.internal.keyed;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Halts and resumes keys. An executor whose keys can halt has all its tasks in key queues. */
record HaltedKeys(KeyQueues queues) {

    /**
     * Halts the key of a running task that has failed. A task that passes its run limit is reported again when it exits,
     * and that must not undo a resume. Returns whether this call halted the key. It never throws.
     */
    boolean halt(KeyedTask failed) {
        try (KeyQueues locked = queues.lock()) {
            KeyQueue queue = failed.keyQueue;
            if (queue == null || !failed.claimed || failed.haltedKey || failed.isFinished()) {
                return false;
            }
            failed.haltedKey = true;
            queue.halted = true;
            queue.failedWork = failed.work;
            locked.update(queue);
            return true;
        }
    }

    /** Returns false if the key was not halted. */
    boolean resume(Object keyId) {
        try (KeyQueues locked = queues.lock()) {
            KeyQueue queue = locked.get(keyId);
            if (queue == null || !queue.halted) {
                return false;
            }
            queue.halted = false;
            locked.update(queue);
            queue.signalRoom();
            return true;
        }
    }

    /** Returns null if the key is not halted. */
    @Nullable
    RepeatableWork failedWork(Object keyId) {
        try (KeyQueues locked = queues.lock()) {
            KeyQueue queue = locked.get(keyId);
            return queue == null || !queue.halted ? null : queue.failedWork;
        }
    }

    /** Halts the key again, and returns true, if its next task is still waiting for a worker. It never throws. */
    boolean undoResume(Object keyId) {
        try (KeyQueues locked = queues.lock()) {
            KeyQueue queue = locked.get(keyId);
            if (queue == null || !queue.canStart(1)) {
                return false;
            }
            queue.halted = true;
            locked.update(queue);
            return true;
        }
    }

    /** A list, since a set would call the keys' methods under the lock. */
    List<Object> keys() {
        List<Object> keys = new ArrayList<>();
        try (KeyQueues locked = queues.lock()) {
            locked.haltedWithTasks.forEach(queue -> keys.add(KeyInterner.keyOf(queue.keyId)));
            locked.haltedEmpty.forEach(queue -> keys.add(KeyInterner.keyOf(queue.keyId)));
        }
        return keys;
    }

    /** A new list of the tasks that wait in halted keys, in order within each key. */
    List<KeyedTask> tasks() {
        List<KeyedTask> tasks = new ArrayList<>();
        try (KeyQueues locked = queues.lock()) {
            locked.haltedWithTasks.forEach(queue -> queue.addWaitingTo(tasks));
        }
        return tasks;
    }
}

package dev.sluice.api;

/** Whether a busy pool prefers to queue a task or to start a thread for it. */
public enum Growth {
    /** Below core size a new thread; else the queue; when that is full a new thread up to max; else reject. */
    QUEUE_FIRST,
    /** An idle worker; else a new thread up to max; else the queue; else reject. */
    THREADS_FIRST
}

package dev.sluice.stress.soak;

import static com.google.common.base.Verify.verify;

import java.util.concurrent.atomic.AtomicInteger;

/** Checks how many jobs run at once in one place. */
final class Occupancy implements Job.JobObserver {
    private final AtomicInteger running = new AtomicInteger();
    private final String place;
    private final int limit;
    private volatile boolean closed;

    Occupancy(String place, int limit) {
        this.place = place;
        this.limit = limit;
    }

    @Override
    public void starts() {
        int now = running.incrementAndGet();
        verify(now <= limit, "%s tasks ran at once in %s, which allows %s", now, place, limit);
        verify(!closed, "a task started in %s that was said to be over", place);
    }

    @Override
    public void ends() {
        running.decrementAndGet();
    }

    /** From now on no job may be running here. */
    void close() {
        closed = true;
        verify(running.get() == 0, "a task is still running in %s that was said to be over", place);
    }

    /** Leaves out the jobs that a reject handler runs on their caller. */
    Job.JobObserver onWorkers() {
        return new Job.JobObserver() {
            @Override
            public void starts() {
                if (!(Thread.currentThread() instanceof Caller)) {
                    Occupancy.this.starts();
                }
            }

            @Override
            public void ends() {
                if (!(Thread.currentThread() instanceof Caller)) {
                    Occupancy.this.ends();
                }
            }
        };
    }
}

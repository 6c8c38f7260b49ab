package dev.sluice.stress.soak;

import static com.google.common.base.Verify.verify;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** A key that checks how many of its jobs run at once and, if that is one, that those of each submitter run in order. */
final class KeyOrder {
    private final AtomicLong issued = new AtomicLong();
    private final Occupancy use;
    private final boolean ordered;

    /** Not thread-safe, since each task of a key must see all that the one before it did. */
    private final Map<Thread, Long> lastRun = new HashMap<>();

    KeyOrder(int threads) {
        use = new Occupancy("a key", threads);
        ordered = threads == 1;
    }

    /** The observer of the job that this thread submits next. */
    Job.JobObserver next() {
        Thread submitter = Thread.currentThread();
        long number = issued.incrementAndGet();
        return new Job.JobObserver() {
            @Override
            public void starts() {
                use.starts();
                Long last = ordered ? lastRun.put(submitter, number) : null;
                verify(last == null || last < number, "task %s of a key ran after task %s", number, last);
            }

            @Override
            public void ends() {
                use.ends();
            }
        };
    }
}

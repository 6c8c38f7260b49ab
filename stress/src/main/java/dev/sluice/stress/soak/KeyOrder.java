package dev.sluice.stress.soak;

import static com.google.common.base.Verify.verify;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** A key that checks that its jobs run one at a time, and those of each submitter in order. */
final class KeyOrder {
    private final AtomicLong issued = new AtomicLong();
    private final Occupancy use = new Occupancy("a key", 1);

    /** Not thread-safe, since each task of a key must see all that the one before it did. */
    private final Map<Thread, Long> lastRun = new HashMap<>();

    /** The observer of the job that this thread submits next. */
    Job.JobObserver next() {
        Thread submitter = Thread.currentThread();
        long number = issued.incrementAndGet();
        return new Job.JobObserver() {
            @Override
            public void starts() {
                use.starts();
                Long last = lastRun.put(submitter, number);
                verify(last == null || last < number, "task %s of a key ran after task %s", number, last);
            }

            @Override
            public void ends() {
                use.ends();
            }
        };
    }
}

package dev.sluice.examples.adaptive;

import dev.sluice.api.Pool;
import java.util.concurrent.atomic.LongAdder;

/** Keeps a backlog of calls on a pool: each task, as it ends, offers the next. */
final class Load implements AutoCloseable {

    static final int BACKLOG = 2_000;

    private final Pool pool;
    private final LongAdder finished = new LongAdder();
    private volatile Service service;
    private volatile boolean closed;

    Load(Pool pool, Phase first) {
        this.pool = pool;
        service = new Service(first);
    }

    void start() {
        for (int i = 0; i < BACKLOG; i++) {
            pool.execute(this::call);
        }
    }

    /** Tasks that start from now on call a dependency that behaves in this way. */
    void enter(Phase phase) {
        service = new Service(phase);
    }

    long finished() {
        return finished.sum();
    }

    int limit() {
        return pool.stats().limit();
    }

    /** Drops the backlog and closes the pool. */
    @Override
    public void close() {
        closed = true;
        pool.close();
    }

    private void call() {
        if (!closed) {
            service.call();
            finished.increment();
            var unused = pool.tryExecute(this::call); // It is refused only once the pool is closing.
        }
    }
}

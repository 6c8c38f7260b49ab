package dev.sluice.internal.engine;

import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.executor.PoolSignals;
import dev.sluice.internal.worker.ExitingThreads;
import dev.sluice.internal.worker.SubclassHooks;
import dev.sluice.internal.worker.WorkerSet;
import dev.sluice.internal.workqueue.WorkQueue;

/** The parts of a pool that its workers, and those who start, feed and stop them, work with. */
public record WorkerSetup(
        ExecutorContext context,
        WorkQueue queue,
        WorkerSet workers,
        ExitingThreads exiting,
        WorkerThreadFactory factory,
        PoolSignals signals,
        SubclassHooks hooks) {}

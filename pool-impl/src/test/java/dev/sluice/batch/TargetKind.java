package dev.sluice.batch;

import dev.sluice.Sluice;
import dev.sluice.api.Lane;
import dev.sluice.api.Priority;
import dev.sluice.api.RejectHandler;
import dev.sluice.support.Fixture;

/** Where a task group or completions can be opened. */
enum TargetKind {
    POOL,
    LANE,
    PRIORITY;

    /** A target with this many threads, this capacity and this handler, on a pool that {@code fixture} stops. */
    Lane open(Fixture fixture, Sluice.Builder builder, int threads, int capacity, RejectHandler handler) {
        if (this == LANE) {
            return fixture.build(builder.threads(threads + 1))
                    .lane(
                            "lane",
                            lane -> lane.threads(threads)
                                    .queueCapacity(capacity)
                                    .onReject(handler));
        }
        builder.threads(threads).queueCapacity(capacity).onReject(handler);
        return this == POOL
                ? fixture.build(builder)
                : fixture.build(builder.priorities()).priority(Priority.LOW);
    }

    Lane open(Fixture fixture, int threads, int capacity, RejectHandler handler) {
        return open(fixture, Sluice.builder("batch"), threads, capacity, handler);
    }

    Lane open(Fixture fixture, Sluice.Builder builder, int threads) {
        return open(fixture, builder, threads, 1_000, RejectHandler.abort());
    }

    Lane open(Fixture fixture, int threads) {
        return open(fixture, Sluice.builder("batch"), threads);
    }
}

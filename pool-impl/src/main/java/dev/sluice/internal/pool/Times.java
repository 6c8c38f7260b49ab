package dev.sluice.internal.pool;

import dev.sluice.internal.queue.Arrival;
import java.time.Duration;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/**
 * The two figures that need the clock, which is read only while tasks are being timed.
 *
 * @param busy time spent in tasks, running ones included
 * @param oldestWait the age of the oldest queued task
 */
public record Times(Duration busy, Duration oldestWait) {

    static Times ofPool(Manager manager) {
        return read(
                manager.desk(),
                running -> true,
                () -> LongStream.concat(
                        LongStream.of(manager.queue().oldestArrival()),
                        manager.layers().all().stream().flatMapToLong(Layer::oldestArrivals)));
    }

    public static Times of(Layer layer) {
        return read(layer.desk(), running -> running.desk() == layer.desk(), layer::oldestArrivals);
    }

    private static Times read(Desk desk, Predicate<Running> isOwn, Supplier<LongStream> arrivals) {
        long finished =
                desk.ledger().finishedNanos(); // First, so that a task that ends meanwhile is not counted twice.
        if (!desk.listeners().isTiming()) {
            return new Times(desk.ledger().busyTime(finished), Duration.ZERO);
        }
        long now = desk.manager().platform().nanoTime();
        return new Times(
                desk.ledger()
                        .busyTime(finished
                                + ages(desk.manager().running().filter(isOwn).mapToLong(Running::startedAt), now)
                                        .sum()),
                Duration.ofNanos(ages(arrivals.get(), now).max().orElse(0)));
    }

    private static LongStream ages(LongStream stamps, long now) {
        return stamps.filter(stamp -> stamp != Arrival.UNKNOWN).map(stamp -> Math.max(0, now - stamp));
    }
}

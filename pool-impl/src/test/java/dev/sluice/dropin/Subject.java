package dev.sluice.dropin;

import dev.sluice.support.QueueKind;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.DelayQueue;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A pool class and a kind of queue: one cell of the grid that the contract is run on. */
record Subject(PoolType type, String queueName, Supplier<BlockingQueue<Runnable>> queues) {

    /** The capacity of every bounded queue. */
    static final int CAPACITY = 3;

    static Stream<Subject> on(QueueKind... kinds) {
        return Arrays.stream(PoolType.values())
                .flatMap(type ->
                        Arrays.stream(kinds).map(kind -> new Subject(type, kind.name(), () -> kind.create(CAPACITY))));
    }

    static Stream<Subject> onDelayQueue() {
        return Arrays.stream(PoolType.values()).map(type -> new Subject(type, "DELAY", Subject::delayQueue));
    }

    @SuppressWarnings({"unchecked", "rawtypes"}) // The cast that every user of a DelayQueue in a pool makes.
    static BlockingQueue<Runnable> delayQueue() {
        return new DelayQueue();
    }

    boolean canBeSubclassed() {
        return type != PoolType.BUILDER;
    }

    @Override
    public String toString() {
        return type + " on " + queueName;
    }
}

package dev.sluice.kafka;

import dev.sluice.api.Labelled;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * One polled record, from its poll until it is done or dropped. It is also the task that makes each try, and the callback
 * of that task's future, so that a record costs one object. {@link Dispatcher} says what the fields mean together.
 */
final class Delivery implements Supplier<CompletionStage<Object>>, BiConsumer<Object, Throwable>, Labelled {

    enum State {
        /** It has not been tried. */
        NEW,
        /** A try is under way. */
        RUNNING,
        /** A try has failed, or it was dropped as it started. */
        STARTED,
        DONE
    }

    /** What a delivery calls back. */
    interface Owner {
        CompletionStage<?> startTry(Delivery delivery);

        void endTry(Delivery delivery, @Nullable Throwable failure);
    }

    /** The last index of one partition that may still be tried. It only falls. */
    static final class Cutoff {
        volatile long index = Long.MAX_VALUE;
    }

    final ConsumerRecord<byte[], byte[]> record;

    /** Its key in the executor. */
    final Object key;

    /** How many records of its partition were polled before it. Offsets would not do, since a reset can lower them. */
    final long index;

    volatile State state = State.NEW;

    // One try at a time uses these. The executor orders each try after the callback of the one before.
    boolean skipped;
    int failures;

    @Nullable
    Throwable lastFailure;

    private final Cutoff cutoff;
    private final Owner owner;

    Delivery(ConsumerRecord<byte[], byte[]> record, Object key, long index, Cutoff cutoff, Owner owner) {
        this.record = record;
        this.key = key;
        this.index = index;
        this.cutoff = cutoff;
        this.owner = owner;
    }

    boolean isDropped() {
        return index > cutoff.index;
    }

    int bytes() {
        return Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize());
    }

    @Override
    @SuppressWarnings("unchecked") // Nobody reads the result.
    public CompletionStage<Object> get() {
        return (CompletionStage<Object>) owner.startTry(this);
    }

    @Override
    public void accept(@Nullable Object result, @Nullable Throwable failure) {
        owner.endTry(this, failure);
    }

    @Override
    public String label() {
        return toString();
    }

    /** It leaves out the key, which may be private or not text. */
    @Override
    public String toString() {
        return record.topic() + "-" + record.partition() + " at offset " + record.offset();
    }
}

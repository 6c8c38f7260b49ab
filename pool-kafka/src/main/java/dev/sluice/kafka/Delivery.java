package dev.sluice.kafka;

import dev.sluice.api.Labelled;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * One polled record, from its poll until it is done or dropped. It is also the task that makes each try, and the callback
 * of that task's future, which saves two objects for each record.
 */
final class Delivery implements Supplier<CompletionStage<Object>>, BiConsumer<Object, Throwable>, Labelled {

    /** About what the objects of a waiting record take, in bytes. */
    private static final int OVERHEAD = 500;

    enum State {
        /** It has not been tried. */
        NEW,
        /** A try, or a call of the dead-letter hook, is under way. */
        RUNNING,
        /** A try has failed, or found the record dropped. */
        UNFINISHED,
        DONE
    }

    /** What a delivery calls back. */
    interface Owner {
        CompletionStage<?> startTry(Delivery delivery);

        void endTry(Delivery delivery, @Nullable Throwable failure);
    }

    final ConsumerRecord<byte[], byte[]> record;

    /** Its key in the executor. */
    final Object key;

    /** Measured once, since a handler can change the headers. */
    final long bytes;

    volatile State state = State.NEW;

    /** This outlasts {@code RUNNING} when a try has failed by passing its run limit. */
    volatile boolean inHandler;

    // One try at a time uses these. Each try is started by the callback of the one before, or by its timer.
    boolean droppedAtStart;
    int failures;

    @Nullable
    Throwable lastFailure;

    /** How many records of its partition were polled before it. Offsets would not do, since a reset can lower them. */
    private final long index;

    private final Cutoff cutoff;
    private final Owner owner;

    Delivery(ConsumerRecord<byte[], byte[]> record, Object key, long index, Cutoff cutoff, Owner owner) {
        this.record = record;
        this.key = key;
        this.index = index;
        this.cutoff = cutoff;
        this.owner = owner;
        long size = OVERHEAD + lengthOf(record.key()) + lengthOf(record.value());
        for (Header header : record.headers()) {
            size += header.key().length() + lengthOf(header.value());
        }
        bytes = size;
    }

    private static long lengthOf(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }

    /**
     * Returns false if the record is dropped. This marks it and then reads the cutoff, and the polling thread lowers the cutoff
     * and then reads the marks. So a dropped record does not start, or is seen running.
     */
    boolean tryStart() {
        state = State.RUNNING;
        return cutoff.tryStart(index);
    }

    boolean isRunning() {
        return state == State.RUNNING || inHandler;
    }

    boolean isDropped() {
        return cutoff.isDropped(index);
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

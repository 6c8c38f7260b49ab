package dev.sluice.internal.pool;

import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Remembers that a pool is full, so that under overload a refusal need not visit every worker to prove it.
 *
 * <p>A submitter marks the memo and then looks at the pool; whoever makes room does so with a volatile write and then
 * looks at the memo. So either the submitter sees the room, or its mark is wiped and the memo is not kept. A change of
 * state, size or settings outdates the memo through the {@link Control} word.
 */
final class Saturation {

    private record Full(long controlWord, Verdict verdict) {}

    /** Null, a submitter's mark, or {@link Full}. */
    private final AtomicReference<@Nullable Object> memo = new AtomicReference<>();

    @Nullable
    Verdict recall(long controlWord) {
        return memo.get() instanceof Full full && full.controlWord == controlWord ? full.verdict : null;
    }

    void remember(long controlWord, Verdict verdict, BooleanSupplier isFull) {
        Object mark = new Object();
        memo.set(mark);
        if (isFull.getAsBoolean()) {
            memo.compareAndSet(mark, new Full(controlWord, verdict));
        }
    }

    void roomMade() {
        if (memo.get() != null) {
            memo.set(null);
        }
    }
}

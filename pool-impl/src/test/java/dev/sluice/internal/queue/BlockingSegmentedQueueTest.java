package dev.sluice.internal.queue;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.internal.util.Platform;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class BlockingSegmentedQueueTest {

    @Test
    void anOfferFailsIfTheCreditThatItHasSeenIsRevokedBeforeItLands() {
        BlockingSegmentedQueue<String> queue = new BlockingSegmentedQueue<>(0, 4, Platform.system());
        AtomicBoolean revoked = new AtomicBoolean();
        queue.credits().add();

        boolean added = queue.offer("task", position -> {
            boolean hasConsumer = queue.credits().admits(position, 0);
            if (hasConsumer && !revoked.getAndSet(true)) {
                queue.revokeCredit();
            }
            return hasConsumer;
        });

        assertTrue(revoked.get());
        assertFalse(added);
    }
}

package dev.sluice.internal.queue;

import org.jspecify.annotations.Nullable;

/**
 * An element that remembers its slot, so that it can be removed in constant time.
 *
 * <p>The fields are written before the CAS that fills the slot. A stale or torn pair does no harm: removal is a CAS on
 * the slot that expects this very element.
 */
public abstract class Ticket {

    @Nullable
    Segment segment;

    int index;

    /** Lets go of the segment, once this element is out of the queue for good. */
    protected final void forgetSlot() {
        segment = null;
    }
}

package dev.sluice.internal.queue;

import org.jspecify.annotations.Nullable;

/**
 * An element that remembers its slot, so that it can be removed in constant time.
 *
 * <p>The fields are written before the CAS that fills the slot. A stale or torn pair does no harm: removal is a CAS on
 * the slot that expects this very element.
 */
public abstract class IndexedElement {

    @Nullable
    Segment segment;

    short index;

    @SuppressWarnings("UnusedVariable")
    private boolean touched;

    /** Takes this object's cache line for writing. Java has no prefetch, so this writes a field that nobody reads. */
    protected void prefetch() {
        touched = true;
    }

    /** Lets go of the segment, once this element is out of the queue for good. */
    public final void forgetSlot() {
        segment = null;
    }
}

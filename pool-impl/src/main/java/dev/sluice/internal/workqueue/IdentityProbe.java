package dev.sluice.internal.workqueue;

import org.jspecify.annotations.Nullable;

/** {@code Collection.remove(o)} is specified to ask {@code o.equals(element)}, so this finds by identity. */
record IdentityProbe(Object element) {

    @Override
    @SuppressWarnings("EqualsBrokenForNull")
    public boolean equals(@Nullable Object other) {
        return other == element;
    }

    @Override
    public int hashCode() {
        return element.hashCode();
    }
}

package dev.sluice.internal.layer;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The sorted tasks of one key, in order. {@link Mailroom} has the lock and the invariants. */
final class Mailbox {

    final Object key;
    boolean halted;

    private @Nullable Entry first;
    private @Nullable Entry last;
    private int size;
    private boolean firstIsPromoted;

    Mailbox(Object key) {
        this.key = key;
    }

    /** An entry stays until its worker next takes the lock, but counts only until its body has run. */
    int pending() {
        int pending = size;
        for (Entry entry = first; entry != null && entry.isFinished(); entry = entry.next) {
            pending--;
        }
        return pending;
    }

    boolean isDoneWith() {
        return first == null && !halted;
    }

    Stream<Entry> entries() {
        return Stream.iterate(first, Objects::nonNull, entry -> entry.next);
    }

    @Nullable
    Entry oldestWaiting() {
        Entry entry = first;
        while (entry != null && entry.claimed) {
            entry = entry.next;
        }
        return entry;
    }

    /** Removes {@code entry} and those before it. */
    void removeThrough(Entry entry) {
        while (entry.mailbox != null) {
            remove(requireNonNull(first));
        }
    }

    void append(Entry entry) {
        entry.mailbox = this;
        entry.previous = last;
        if (last == null) {
            first = entry;
        } else {
            last.next = entry;
        }
        last = entry;
        size++;
    }

    void remove(Entry entry) {
        if (entry.previous == null) {
            first = entry.next;
            firstIsPromoted = false;
        } else {
            entry.previous.next = entry.next;
        }
        if (entry.next == null) {
            last = entry.previous;
        } else {
            entry.next.previous = entry.previous;
        }
        entry.mailbox = null; // Its future may be kept for long, and must keep no other task alive.
        entry.previous = null;
        entry.next = null;
        entry.forgetSlot();
        size--;
    }

    /** Returns the first entry, once, when it is free to start. */
    @Nullable
    Entry promote() {
        if (halted || firstIsPromoted || first == null || first.claimed) {
            return null;
        }
        firstIsPromoted = true;
        return first;
    }

    /** Undoes {@link #promote}, and returns the entry, unless that has started. */
    @Nullable
    Entry demote() {
        if (!firstIsPromoted || requireNonNull(first).claimed) {
            return null;
        }
        firstIsPromoted = false;
        return first;
    }
}

package dev.sluice.internal.layer;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The unfinished tasks of one key, in order. Guarded by its stripe's monitor; {@link Keys} has the invariants. */
final class Mailbox {

    /** The mailboxes of some of the keys. */
    static final class Stripe {

        /** A map never shrinks, so one that has grown past this is dropped once it is empty. */
        private static final int KEPT = 128;

        private Map<Object, Mailbox> mailboxes = new HashMap<>();
        private boolean grown;

        @Nullable
        Mailbox get(Object key) {
            return mailboxes.get(key);
        }

        Mailbox open(Object key) {
            Mailbox mailbox = new Mailbox(key, this);
            mailboxes.put(key, mailbox);
            grown |= mailboxes.size() > KEPT;
            return mailbox;
        }

        private void close(Mailbox mailbox) {
            mailboxes.remove(mailbox.key);
            if (grown && mailboxes.isEmpty()) {
                mailboxes = new HashMap<>();
                grown = false;
            }
        }

        synchronized List<Entry> waiting() {
            return mailboxes.values().stream()
                    .flatMap(mailbox -> mailbox.waiting().stream())
                    .toList();
        }
    }

    private final Object key;
    private final Stripe stripe;
    private @Nullable Entry first;
    private @Nullable Entry last;
    private int size;
    private boolean firstIsPromoted;
    private boolean halted;

    private Mailbox(Object key, Stripe stripe) {
        this.key = key;
        this.stripe = stripe;
    }

    Object key() {
        return key;
    }

    int size() {
        return size;
    }

    /** The entries of a turn stay linked until it is over, but count only until they have finished. */
    int pending() {
        int pending = size;
        for (Entry entry = first; entry != null && entry.isFinished(); entry = entry.next) {
            pending--;
        }
        return pending;
    }

    /** The entries that nobody has claimed. */
    List<Entry> waiting() {
        List<Entry> entries = new ArrayList<>();
        synchronized (stripe) {
            for (Entry entry = first; entry != null; entry = entry.next) {
                if (!entry.isClaimed()) {
                    entries.add(entry);
                }
            }
        }
        return entries;
    }

    @Nullable
    Entry oldestWaiting() {
        Entry entry = first;
        while (entry != null && entry.isClaimed()) {
            entry = entry.next;
        }
        return entry;
    }

    // Each of the next four returns the entry that it has promoted, for the caller to offer.

    @Nullable
    Entry append(Entry entry) {
        entry.enter(this);
        entry.previous = last;
        if (last == null) {
            first = entry;
        } else {
            last.next = entry;
        }
        last = entry;
        size++;
        return promote();
    }

    @Nullable
    Entry endTurn(int ran) {
        for (int i = 0; i < ran; i++) {
            detach(requireNonNull(first));
        }
        return promote();
    }

    @Nullable
    Entry unlink(Entry entry) {
        detach(entry);
        return promote();
    }

    private void detach(Entry entry) {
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
        entry.previous = null; // Its future may be kept for long, and must keep no other task alive.
        entry.next = null;
        size--;
    }

    @Nullable
    Entry resume() {
        halted = false;
        return promote();
    }

    void halt() {
        halted = true;
    }

    private @Nullable Entry promote() {
        if (halted || firstIsPromoted) {
            return null;
        }
        if (first == null) {
            stripe.close(this);
        }
        firstIsPromoted = first != null;
        return first;
    }
}

package dev.sluice.internal.layer;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Mailboxes in the order that they were added, linked through their own fields so that no change allocates. */
final class MailboxList {

    /** Volatile, since {@link #isEmpty} is asked without the {@link Mailroom}'s lock. */
    private volatile @Nullable Mailbox first;

    private @Nullable Mailbox last;

    boolean isEmpty() {
        return first == null;
    }

    @Nullable
    Mailbox first() {
        return first;
    }

    void add(Mailbox mailbox) {
        mailbox.list = this;
        mailbox.before = last;
        if (last == null) {
            first = mailbox;
        } else {
            last.after = mailbox;
        }
        last = mailbox;
    }

    void remove(Mailbox mailbox) {
        if (mailbox.before == null) {
            first = mailbox.after;
        } else {
            mailbox.before.after = mailbox.after;
        }
        if (mailbox.after == null) {
            last = mailbox.before;
        } else {
            mailbox.after.before = mailbox.before;
        }
        mailbox.list = null;
        mailbox.before = null;
        mailbox.after = null;
    }

    void forEach(Consumer<Mailbox> action) {
        for (Mailbox mailbox = first; mailbox != null; mailbox = mailbox.after) {
            action.accept(mailbox);
        }
    }
}

package dev.sluice.internal.layer;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The mailboxes by key, under the {@link Mailroom}'s lock. A key's methods are users' code, and are called here when its
 * submitter is long gone. They may throw. The key may even have changed, since a mailbox outlasts its last future by a
 * moment.
 */
final class Mailboxes {

    /** A map never shrinks, so one that has grown past this is replaced once it has emptied by this factor. */
    private static final int KEYS_KEPT = 1_024;

    private Map<Object, Mailbox> byKey = new HashMap<>();
    private int mostKeys;

    boolean isEmpty() {
        return byKey.isEmpty();
    }

    /** For a key whose owner is the caller, and so hears what it throws. */
    @Nullable
    Mailbox get(Object key) {
        return byKey.get(key);
    }

    @Nullable
    Mailbox of(Entry entry) {
        try {
            return isEmpty() ? null : byKey.get(entry.key);
        } catch (RuntimeException | Error thrown) {
            entry.failWith(thrown);
            return null;
        }
    }

    Mailbox open(Entry entry) {
        try {
            return open(entry.key);
        } catch (RuntimeException | Error thrown) {
            entry.failWith(thrown);
            return open(entry.key);
        }
    }

    private Mailbox open(Object key) {
        Mailbox mailbox = new Mailbox(key);
        byKey.put(key, mailbox);
        mostKeys = Math.max(mostKeys, byKey.size());
        return mailbox;
    }

    void drop(Mailbox mailbox) {
        try {
            if (byKey.remove(mailbox.key, mailbox)) {
                shrinkIfSparse();
                return;
            }
        } catch (RuntimeException | Error thrown) {
            // No task is left to fail with it.
        }
        byKey.values().remove(mailbox);
    }

    private void shrinkIfSparse() {
        if (mostKeys > KEYS_KEPT && byKey.size() < mostKeys / KEYS_KEPT) {
            Map<Object, Mailbox> copy = new HashMap<>(byKey);
            if (copy.size() == byKey.size()) { // A key that has changed may equal another.
                byKey = copy;
                mostKeys = copy.size();
            }
        }
    }

    Stream<Entry> entries() {
        return byKey.values().stream().flatMap(Mailbox::entries);
    }
}

package dev.sluice.kafka.broker;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Checks what the ledger's processes wrote down against what was sent. Records are numbered from 0. */
final class LedgerAudit {

    private static final int KEYS = 300;

    /** Each key has a few records in a row, so that they would run together if nothing kept them apart. */
    private static final int IN_A_ROW = 2;

    private static final long NEVER = Long.MAX_VALUE;

    private final List<List<LedgerEntry>> byProcess;

    /** For each record, the tick at which it was first handled. */
    private final long[] firstEnds;

    LedgerAudit(int records, List<List<LedgerEntry>> byProcess) {
        this.byProcess = byProcess;
        firstEnds = new long[records];
        Arrays.fill(firstEnds, NEVER);
        entries().forEach(entry -> {
            int record = recordOf(entry.key(), entry.sequence());
            firstEnds[record] = Math.min(firstEnds[record], entry.end());
        });
    }

    static int keyOf(int record) {
        return record / IN_A_ROW % KEYS;
    }

    static int sequenceOf(int record) {
        return record / (IN_A_ROW * KEYS) * IN_A_ROW + record % IN_A_ROW;
    }

    private static int recordOf(int key, int sequence) {
        return (sequence / IN_A_ROW * KEYS + key) * IN_A_ROW + sequence % IN_A_ROW;
    }

    long duplicates() {
        return entries().count() - (firstEnds.length - lost().size());
    }

    void check() {
        assertAll(
                () -> assertNone("records were lost", lost()),
                () -> assertNone("records started before the one before was handled anywhere", skipsAhead()),
                () -> assertNone("records did not follow the one before within an assignment", badSteps()),
                () -> assertNone("records started while their key was in another hand", overlaps()));
    }

    private List<Integer> lost() {
        return IntStream.range(0, firstEnds.length)
                .filter(record -> firstEnds[record] == NEVER)
                .boxed()
                .toList();
    }

    private List<LedgerEntry> skipsAhead() {
        return entries()
                .filter(entry -> entry.sequence() > 0)
                .filter(entry -> firstEnds[recordOf(entry.key(), entry.sequence() - 1)] > entry.start())
                .toList();
    }

    /** Only a later assignment may take a key back, or on past what another process has handled. */
    private List<LedgerEntry> badSteps() {
        List<LedgerEntry> bad = new ArrayList<>();
        for (List<LedgerEntry> entries : byProcess) {
            Map<Integer, LedgerEntry> lastOfKey = new HashMap<>();
            for (LedgerEntry entry : entries) {
                LedgerEntry last = lastOfKey.put(entry.key(), entry);
                if (last != null && !mayFollow(last, entry)) {
                    bad.add(entry);
                }
            }
        }
        return bad;
    }

    private static boolean mayFollow(LedgerEntry last, LedgerEntry next) {
        return next.assignment() == last.assignment()
                ? next.sequence() == last.sequence() + 1
                : next.assignment() > last.assignment();
    }

    private List<LedgerEntry> overlaps() {
        return entries().filter(entry -> entry.hands() > 1).toList();
    }

    private Stream<LedgerEntry> entries() {
        return byProcess.stream().flatMap(List::stream);
    }

    private static void assertNone(String what, List<?> found) {
        assertTrue(found.isEmpty(), () -> found.size() + " " + what + ", such as " + found.get(0));
    }
}

package dev.sluice.kafka.broker;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * What a process writes down for a record that it has handled.
 *
 * @param assignment which assignment of its partition delivered it, as that process counts them
 * @param hands how many tries of its key were under way in that process once this one had started
 * @param start the board's tick as the try started
 * @param end the board's tick as it ended
 */
record LedgerEntry(int key, int sequence, int assignment, int hands, long start, long end) {

    private static final int BYTES = 4 * Integer.BYTES + 2 * Long.BYTES;

    static Path file(Path folder, int member) {
        return folder.resolve("entries-" + member);
    }

    byte[] toBytes() {
        return ByteBuffer.allocate(BYTES)
                .putInt(key)
                .putInt(sequence)
                .putInt(assignment)
                .putInt(hands)
                .putLong(start)
                .putLong(end)
                .array();
    }

    /** Leaves out a last entry that a kill cut short: its handler never returned. */
    static List<LedgerEntry> readAll(Path file) throws IOException {
        ByteBuffer in = ByteBuffer.wrap(Files.readAllBytes(file));
        List<LedgerEntry> entries = new ArrayList<>();
        while (in.remaining() >= BYTES) {
            entries.add(
                    new LedgerEntry(in.getInt(), in.getInt(), in.getInt(), in.getInt(), in.getLong(), in.getLong()));
        }
        return entries;
    }
}

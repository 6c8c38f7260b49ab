package dev.sluice.examples;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** The work: going round a folder's files, again and again, taking the SHA-256 of each. */
final class Hasher {

    private static final int FILES_PER_JOB = 64;

    /** A job ends once it has read this much, and reads no more of any one file, so a huge file cannot stall it. */
    private static final int MEBIBYTE = 1 << 20;

    private final Folder folder;
    private final AtomicLong turn = new AtomicLong();
    private final LongAdder hashed = new LongAdder();
    private final LongAdder bytes = new LongAdder();
    private final ConcurrentNavigableMap<Path, HashCode> digests = new ConcurrentSkipListMap<>();

    Hasher(Folder folder) {
        this.folder = folder;
    }

    /** One job. It fails if a file has gone, or has become unreadable, since the scan. */
    void hashSome() {
        int read = 0;
        for (int i = 0; i < FILES_PER_JOB && read < MEBIBYTE; i++) {
            read += hash(folder.files()
                    .get(Math.floorMod(turn.getAndIncrement(), folder.files().size())));
        }
    }

    private int hash(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] content = in.readNBytes(MEBIBYTE);
            digests.put(file, Hashing.sha256().hashBytes(content));
            hashed.increment();
            bytes.add(content.length);
            return content.length;
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "could not read \"" + file + "\": " + e.getClass().getSimpleName(), e);
        }
    }

    String describeInput() {
        return String.format(
                Locale.ROOT,
                "Files: %,d under \"%s\"%s. A job hashes the first MiB of up to %d of them.",
                folder.files().size(),
                folder.root(),
                folder.unreadable() == 0 ? "" : ", leaving out " + folder.unreadable() + " that cannot be read",
                FILES_PER_JOB);
    }

    String describeOutput() {
        Map.Entry<Path, HashCode> first = digests.firstEntry();
        return first == null
                ? "No file could be hashed."
                : String.format(
                        Locale.ROOT,
                        "Took %,d hashes of %,d MiB in all, such as%n%s  %s",
                        hashed.sum(),
                        bytes.sum() / MEBIBYTE,
                        first.getValue(),
                        folder.root().relativize(first.getKey()));
    }
}

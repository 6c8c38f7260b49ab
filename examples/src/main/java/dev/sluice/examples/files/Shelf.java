package dev.sluice.examples.files;

import static com.google.common.base.Preconditions.checkArgument;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** The files under one folder. Every call may block, so none is made on the loop. */
final class Shelf {
    static final int LARGEST_FILE = 8 << 20;

    private final Path root;

    Shelf(Path folder) throws IOException {
        checkArgument(
                Files.isDirectory(folder), "folder is %s, but must be a directory. Give one that exists.", folder);
        root = folder.toRealPath();
    }

    /** What is outside the folder gets the same reply as what is missing, so that a client learns nothing of it. */
    Reply read(String name) throws IOException {
        Path file;
        try {
            Path named = root.resolve(name).normalize();
            if (!named.startsWith(root)) {
                return Reply.NOT_FOUND;
            }
            file = named.toRealPath(); // A link may lead out too.
        } catch (InvalidPathException | IOException e) {
            return Reply.NOT_FOUND;
        }
        if (!file.startsWith(root) || !Files.isRegularFile(file)) {
            return Reply.NOT_FOUND;
        }
        try (var in = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
            byte[] body = in.readNBytes(LARGEST_FILE + 1);
            return body.length > LARGEST_FILE ? Reply.TOO_LARGE : new Reply("200 OK", body);
        }
    }
}

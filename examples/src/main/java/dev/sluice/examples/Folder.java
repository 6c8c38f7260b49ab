package dev.sluice.examples;

import static com.google.common.base.Preconditions.checkArgument;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;

/**
 * The readable, regular files under a folder, in order of name. Links inside it are not followed.
 *
 * @param unreadable how many files and folders were left out because they cannot be read
 */
record Folder(Path root, List<Path> files, int unreadable) {

    /** The scan stops here, so that the demo starts promptly on a huge tree. */
    static final int MOST_FILES = 10_000;

    private static final String REMEDY =
            "Give a folder of files with -Dfolder=PATH, or leave that out for the checkout.";

    static Folder scan(Path folder) throws IOException {
        Path given = folder.toAbsolutePath();
        checkArgument(Files.exists(given), "folder is \"%s\", which does not exist. %s", given, REMEDY);
        checkArgument(Files.isDirectory(given), "folder is \"%s\", which is not a folder. %s", given, REMEDY);
        Path root = given.toRealPath();
        Scan scan = new Scan();
        Files.walkFileTree(root, scan);
        checkArgument(
                !scan.files.isEmpty(),
                "folder is \"%s\", which holds no %s. %s",
                given,
                scan.unreadable == 0 ? "file" : "file that can be read",
                REMEDY);
        return new Folder(root, scan.files.stream().sorted().toList(), scan.unreadable);
    }

    private static final class Scan extends SimpleFileVisitor<Path> {

        final List<Path> files = new ArrayList<>();
        int unreadable;

        @Override
        public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (attributes.isRegularFile()) {
                if (Files.isReadable(file)) {
                    files.add(file);
                } else {
                    unreadable++;
                }
            }
            return files.size() < MOST_FILES ? FileVisitResult.CONTINUE : FileVisitResult.TERMINATE;
        }

        @Override
        public FileVisitResult visitFileFailed(Path file, IOException failure) {
            unreadable++;
            return FileVisitResult.CONTINUE;
        }
    }
}

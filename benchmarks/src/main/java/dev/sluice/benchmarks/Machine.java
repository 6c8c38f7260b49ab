package dev.sluice.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;

/** The conditions that rows run under. The last two need Linux. */
enum Machine {
    QUIET("Quiet machine", 1, 1),
    PINNED("Pinned to one CPU", 2, 1),
    /** Scores swing for a second at a time, as the scheduler brings a pool's threads together and parts them. */
    CROWDED("Beside one busy process per CPU", 1, 3);

    static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

    final String title;

    /** Seconds between the first and those measured. The compiler needs longer where it has no processor to spare. */
    final int warmUps;

    final int measurements;

    Machine(String title, int warmUps, int measurements) {
        this.measurements = measurements;
        this.warmUps = warmUps;
        this.title = title;
    }

    /** The program that starts a JVM. */
    String launcher(Path scratch) throws IOException {
        if (this != PINNED) {
            return JAVA.toString();
        }
        Path script = Files.writeString(
                scratch.resolve("pinned-java"), "#!/bin/sh\nexec taskset -c 0 '" + JAVA + "' \"$@\"\n");
        return Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"))
                .toString();
    }

    /** Starts the neighbours, each of which ends by itself if this JVM dies. */
    List<Process> startNeighbours() throws IOException {
        List<Process> neighbours = new ArrayList<>();
        while (this == CROWDED && neighbours.size() < Runtime.getRuntime().availableProcessors()) {
            neighbours.add(new ProcessBuilder("sh", "-c", "while kill -0 $PPID; do :; done").start());
        }
        return neighbours;
    }
}

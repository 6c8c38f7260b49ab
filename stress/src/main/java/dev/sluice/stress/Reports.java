package dev.sluice.stress;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Keeps the reports of failures, which may never come again. */
public final class Reports {

    private Reports() {}

    /** Prints a report, and adds it to this process's file in the working directory: under Maven, {@code target}. */
    public static void publish(String check, String report) {
        Path file = Path.of(check + "-failure-" + ProcessHandle.current().pid() + ".txt");
        System.out.println(report);
        try {
            Files.writeString(file, report + System.lineSeparator(), CREATE, APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        System.out.println("This report is in " + file.toAbsolutePath());
    }
}

package dev.sluice.benchmarks.adaptive;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Properties;

/** Keeps yardsticks in a file, by the description of their phase, so that one for other work is never reused. */
final class SavedSweeps {

    private final Path file;
    private final Properties saved = new Properties();

    SavedSweeps(Path file) throws IOException {
        this.file = file;
        if (Files.exists(file)) {
            try (Reader in = Files.newBufferedReader(file)) {
                saved.load(in);
            }
        }
    }

    Optional<Yardstick> find(Phase phase) {
        return Optional.ofNullable(saved.getProperty(phase.description())).map(SavedSweeps::parse);
    }

    void save(Phase phase, Yardstick best) throws IOException {
        saved.setProperty(phase.description(), best.throughput() + " " + best.bestSize() + " " + best.threadsNeeded());
        try (Writer out = Files.newBufferedWriter(file)) {
            saved.store(out, "Tasks a second, best size, threads needed");
        }
    }

    private static Yardstick parse(String text) {
        List<String> parts = Splitter.on(' ').splitToList(text);
        return new Yardstick(
                Double.parseDouble(parts.get(0)), Integer.parseInt(parts.get(1)), Integer.parseInt(parts.get(2)));
    }
}

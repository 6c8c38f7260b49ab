package dev.sluice.examples.docs;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Compiles and runs every block of code in README.md and docs/*.md, but for spring.md and kafka.md, which other tests run. */
class DocExamplesTest {

    private static final Path CHECKOUT = Path.of("..");

    @TestFactory
    Stream<DynamicTest> everyJavaBlockCompilesRunsAndEnds(@TempDir Path work) throws IOException {
        List<Snippet> snippets = new ArrayList<>();
        try (Stream<Path> docs = Files.list(CHECKOUT.resolve("docs"))) {
            List<Path> pages = Stream.concat(Stream.of(CHECKOUT.resolve("README.md")), docs.sorted())
                    .filter(page -> page.toString().endsWith(".md") && Files.exists(page))
                    .filter(page -> !page.endsWith("spring.md") && !page.endsWith("kafka.md"))
                    .toList();
            for (Path page : pages) {
                snippets.addAll(Snippet.allIn(CHECKOUT.relativize(page).toString(), Files.readAllLines(page)));
            }
        }
        assertFalse(snippets.isEmpty(), "found no Java block in README.md or docs/*.md");
        return snippets.stream()
                .map(snippet -> dynamicTest(
                        snippet.toString(),
                        () -> snippet.compileAndRun(Files.createTempDirectory(work, "block"), Duration.ofSeconds(60))));
    }
}

package dev.sluice.examples.docs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Shows that the check of the docs can fail. */
class SnippetTest {

    private static final Duration AMPLE = Duration.ofSeconds(60);

    @TempDir
    Path folder;

    @Test
    void findsJavaBlocksOnlyIndentedOnesIncluded() {
        List<String> page = List.of("```sh", "ls", "```", "```java", "a();", "```", "  ```java", "  b();", "  ```");

        assertEquals(
                List.of(new Snippet("p", 4, "a();", false, 17), new Snippet("p", 7, "b();", false, 17)),
                Snippet.allIn("p", page));
        assertThrows(AssertionError.class, () -> Snippet.allIn("p", List.of("```java", "a();")));
    }

    @Test
    void runsAWholeClass() throws Exception {
        String code = """
                package shop;
                class Helper {}
                public class Till {
                    public static void main(String[] args) { System.out.print("ran"); }
                }
                """;

        assertTrue(new Snippet("p", 1, code, false, 17)
                .compileAndRun(folder, AMPLE)
                .endsWith("ran"));
    }

    @Test
    void failsABlockThatDoesNotCompileAndGivesItsLineInThePage() {
        assertFails("int fine;\nSluice.noSuchMethod();", AMPLE, "Example.java:12");
    }

    @Test
    void failsABlockThatThrows() {
        assertFails("Sluice.builder(\"x\").threads(0);", AMPLE, "threads is 0");
    }

    @Test
    void failsABlockThatLeavesAPoolOpen() {
        assertFails("Sluice.single(\"x\").execute(() -> {});", Duration.ofSeconds(2), "did not end");
    }

    @Test
    void failsABlockThatDoesNotPrintWhatItSays() {
        assertFails("System.out.println(41); // Prints: 42", AMPLE, "did not print 42");
    }

    private void assertFails(String code, Duration limit, String expected) {
        String message = assertThrows(
                        AssertionError.class, () -> new Snippet("p", 10, code, false, 17).compileAndRun(folder, limit))
                .getMessage();
        assertTrue(message.contains(expected), message);
    }
}

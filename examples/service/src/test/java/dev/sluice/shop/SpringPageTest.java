package dev.sluice.shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The Spring page quotes this service, so the code that it shows is compiled and run. */
class SpringPageTest {

    @Test
    void everyJavaAndYamlBlockIsPartOfTheService() throws IOException {
        StringBuilder sources = new StringBuilder();
        try (Stream<Path> files = Files.walk(Path.of("src"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                sources.append(withoutSpace(Files.readString(file)));
            }
        }
        List<String> blocks = Pattern.compile("(?ms)^```(?:java|yaml)\\R(.*?)^```")
                .matcher(Files.readString(Path.of("../../docs/spring.md")))
                .results()
                .flatMap(block -> Stream.of(block.group(1).split("\\R\\R", -1)))
                .toList();

        assertFalse(blocks.isEmpty());
        assertEquals(
                List.of(),
                blocks.stream()
                        .filter(block -> sources.indexOf(withoutSpace(block)) < 0)
                        .toList());
    }

    private static String withoutSpace(String text) {
        return CharMatcher.whitespace().removeFrom(text);
    }
}

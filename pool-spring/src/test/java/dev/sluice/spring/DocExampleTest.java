package dev.sluice.spring;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the application of docs/spring.md in its own JVM, without the Actuator, Micrometer's core or a web stack. */
class DocExampleTest {

    /** Sluice's own modules, and what spring-boot-starter and Guava bring. */
    private static final Pattern NEEDED = Pattern.compile("classes|(pool-\\w+|guava|failureaccess|snakeyaml"
            + "|commons-logging|micrometer-(commons|observation)"
            + "|spring-(boot|boot-autoconfigure|aop|beans|context|core|expression|jcl))-\\d.*");

    @Test
    void theExampleRunsWithNoOptionalDependency(@TempDir Path folder) throws Exception {
        String page = Files.readString(Path.of("../docs/spring.md"));
        List<String> java = blocks(page, "java");
        assertEquals(1, java.size(), "this test runs one Java block");
        Path source = Files.writeString(folder.resolve("Shop.java"), java.get(0));
        Path classes = Files.createDirectory(folder.resolve("classes"));
        Files.writeString(
                classes.resolve("application.yaml"), blocks(page, "yaml").get(0));
        String classPath = Pattern.compile(File.pathSeparator)
                .splitAsStream(classes + File.pathSeparator + System.getProperty("java.class.path"))
                .filter(entry -> NEEDED.matcher(new File(entry).getName()).matches())
                .collect(joining(File.pathSeparator));
        String[] options = {"-proc:none", "-cp", classPath, "-d", classes.toString(), source.toString()};
        assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, options));

        Path log = folder.resolve("output.txt");
        String launcher =
                Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process process = new ProcessBuilder(launcher, "-XX:TieredStopAtLevel=1", "-cp", classPath, "shop.Shop")
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            boolean ended = process.waitFor(90, SECONDS);
            String output = Files.readString(log);
            assertTrue(ended && process.exitValue() == 0, output);
            assertTrue(output.lines().anyMatch("charged on orders-1"::equals), output);
            for (String promised : blocks(page, "text").get(0).lines().toList()) {
                assertTrue(output.contains(promised.replace("...", "")), promised + " is not in " + output);
            }
        } finally {
            process.destroyForcibly().waitFor();
        }
    }

    private static List<String> blocks(String page, String language) {
        return Pattern.compile("(?ms)^```" + language + "\\R(.*?)^```")
                .matcher(page)
                .results()
                .map(block -> block.group(1))
                .toList();
    }
}

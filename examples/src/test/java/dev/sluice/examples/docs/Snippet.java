package dev.sluice.examples.docs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * A Java or Kotlin block of a Markdown page: a whole program, or the statements of a Java {@code main}. It must print what
 * each of its {@code // Prints:} comments says.
 *
 * @param release the Java that it needs, which its fence may give, as in "java 25"
 */
record Snippet(String page, int line, String code, boolean isKotlin, int release) {

    private static final Pattern PRINTS = Pattern.compile("// Prints: (.*)");

    private static final Pattern OPENING_FENCE = Pattern.compile("\\s*```\\s*(java|kotlin)(?:\\s+(\\d+))?(\\s.*)?");
    private static final Pattern TOP_LEVEL_CLASS = Pattern.compile("(?m)^(?:public |final )*class (\\w+)");
    private static final Pattern PACKAGE = Pattern.compile("(?m)^package ([\\w.]+);");
    private static final String CLASS_PATH = System.getProperty("java.class.path");
    private static final String IMPORTS = Stream.of(
                    "dev.sluice",
                    "dev.sluice.api",
                    "dev.sluice.metrics",
                    "java.time",
                    "java.util",
                    "java.util.concurrent",
                    "io.micrometer.core.instrument",
                    "io.micrometer.core.instrument.simple")
            .map(name -> "import " + name + ".*; ")
            .collect(joining());

    static List<Snippet> allIn(String page, List<String> lines) {
        List<Snippet> snippets = new ArrayList<>();
        for (int fence = 0; fence < lines.size(); fence++) {
            Matcher opening = OPENING_FENCE.matcher(lines.get(fence));
            if (opening.matches()) {
                List<String> code = lines.stream()
                        .skip(fence + 1L)
                        .takeWhile(line -> !line.strip().startsWith("```"))
                        .toList();
                assertTrue(fence + 1 + code.size() < lines.size(), page + ":" + (fence + 1) + " is never closed");
                snippets.add(new Snippet(
                        page,
                        fence + 1,
                        String.join("\n", code).stripIndent(),
                        opening.group(1).equals("kotlin"),
                        Integer.parseInt(requireNonNullElse(opening.group(2), "17"))));
            }
        }
        return snippets;
    }

    /** Runs in a JVM of its own, which a pool that is left open keeps from ending. Returns what it printed. */
    String compileAndRun(Path folder, Duration limit) throws IOException, InterruptedException {
        assumeTrue(Runtime.version().feature() >= release, this + " needs Java " + release);
        String output = java(folder, limit, isKotlin ? compileKotlin(folder, limit) : compile(folder));
        PRINTS.matcher(code)
                .results()
                .forEach(promise -> assertTrue(
                        output.lines().anyMatch(promise.group(1)::equals),
                        this + " did not print " + promise.group(1) + ":\n" + output));
        return output;
    }

    private String compileKotlin(Path folder, Duration limit) throws IOException, InterruptedException {
        Path file = Files.writeString(folder.resolve("Example.kt"), "\n".repeat(line) + code);
        java(
                folder,
                limit,
                "-XX:TieredStopAtLevel=1",
                "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler",
                "-no-stdlib",
                "-no-reflect",
                "-jvm-target",
                "17",
                "-cp",
                CLASS_PATH,
                "-d",
                folder.toString(),
                file.toString());
        return "ExampleKt";
    }

    private String java(Path folder, Duration limit, String... arguments) throws IOException, InterruptedException {
        Path log = folder.resolve("output.txt");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-classpath",
                folder + System.getProperty("path.separator") + CLASS_PATH));
        command.addAll(List.of(arguments));
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            boolean ended = process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS);
            String output = new String(Files.readAllBytes(log), UTF_8);
            assertTrue(ended, this + " did not end within " + limit + ". Does it close its pools?\n" + output);
            assertEquals(0, process.exitValue(), this + " failed:\n" + output);
            return output;
        } finally {
            process.destroyForcibly().waitFor();
        }
    }

    /** Returns the name of the class to run. */
    private String compile(Path folder) throws IOException {
        String name = "Example";
        String source =
                IMPORTS + "class Example { public static void main(String[] args) throws Exception { " + code + "\n}}";
        int main = code.indexOf("static void main(");
        if (main >= 0) {
            source = code;
            for (Matcher type = TOP_LEVEL_CLASS.matcher(code).region(0, main); type.find(); ) {
                name = type.group(1);
            }
        }
        // The padding makes the line numbers in errors and stack traces those of the page.
        Path file = Files.writeString(folder.resolve(name + ".java"), "\n".repeat(line) + source);
        String[] arguments = {
            "--release",
            String.valueOf(release),
            "-encoding",
            "UTF-8",
            "-proc:none",
            "-cp",
            CLASS_PATH,
            "-d",
            folder.toString(),
            file.toString()
        };
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler().run(null, errors, errors, arguments);
        assertEquals(0, status, this + " does not compile:\n" + errors.toString(UTF_8));
        Matcher inPackage = PACKAGE.matcher(code);
        return inPackage.find() ? inPackage.group(1) + "." + name : name;
    }

    @Override
    public String toString() {
        return page + ":" + line;
    }
}

package dev.sluice.spring;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Lists;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles a small application, and runs it in a JVM of its own. */
class ChildApplicationTest {

    private static final Path SOURCES = Path.of("src/test/resources/apps");

    /** Sluice's own modules, and what spring-boot-starter and Guava bring. */
    private static final String REQUIRED = "classes|(pool-\\w+|guava|failureaccess|snakeyaml"
            + "|commons-logging|micrometer-(commons|observation)"
            + "|spring-(boot|boot-autoconfigure|aop|beans|context|core|expression|jcl))-\\d.*";

    @TempDir
    Path folder;

    private String classPath;

    @Test
    void itRunsWithNoOptionalDependency() throws Exception {
        build(REQUIRED);

        checkRun(java("shop.Shop"));
    }

    @Test
    void itRunsFromCodeThatWasGeneratedAheadOfTime() throws Exception {
        Path classes = build("classes|.*\\.jar");
        Path generated = folder.resolve("generated");
        String[] options = {
            "--sluice.tomcat-executor=app",
            "--sluice.web.adaptive=true",
            "--server.address=127.0.0.1",
            "--server.port=0",
            "--management.endpoints.web.exposure.include=sluice"
        };
        java(
                options,
                "org.springframework.boot.SpringApplicationAotProcessor",
                "shop.Shop",
                generated.toString(),
                folder.resolve("hints").toString(),
                folder.resolve("proxies").toString(),
                "shop",
                "shop");
        classPath += File.pathSeparator + folder.resolve("proxies");
        try (Stream<Path> files = Files.walk(generated)) {
            compile(classes, files.filter(Files::isRegularFile));
        }

        String output =
                java(options, "-Dspring.aot.enabled=true", "shop.Shop", "--sluice.pools.app.lanes.reports.threads=1");

        assertTrue(output.contains("Starting AOT-processed Shop"), output);
        assertTrue(output.contains("Lane \"app/reports\": threads=1,"), output);
        checkRun(output);
    }

    private static void checkRun(String output) {
        assertTrue(
                Pattern.compile("ran on app-\\d, mail-1 and jobs-1")
                        .matcher(output)
                        .find(),
                output);
        for (String pool : List.of("app", "own")) {
            assertTrue(output.contains("Pool \"" + pool + "\": stopped, with every task finished"), output);
        }
    }

    private Path build(String dependencies) throws IOException {
        Path classes = Files.createDirectory(folder.resolve("classes"));
        Files.copy(SOURCES.resolve("shop.yaml"), classes.resolve("application.yaml"));
        classPath = Pattern.compile(File.pathSeparator)
                .splitAsStream(classes + File.pathSeparator + System.getProperty("java.class.path"))
                .filter(entry -> new File(entry).getName().matches(dependencies))
                .collect(joining(File.pathSeparator));
        compile(classes, Stream.of(SOURCES.resolve("Shop.java")));
        return classes;
    }

    private void compile(Path classes, Stream<Path> sources) {
        String[] options = Stream.concat(
                        Stream.of("-proc:none", "-nowarn", "-cp", classPath, "-d", classes.toString()),
                        sources.map(Path::toString))
                .toArray(String[]::new);
        assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, options));
    }

    private String java(String mainClass) throws Exception {
        return java(new String[0], mainClass);
    }

    /** Returns what it printed. */
    private String java(String[] lastArguments, String... arguments) throws Exception {
        Path log = folder.resolve("output.txt");
        List<String> command = Lists.newArrayList(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                classPath);
        command.addAll(List.of(arguments));
        command.addAll(List.of(lastArguments));
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            boolean ended = process.waitFor(90, SECONDS);
            String output = Files.readString(log);
            assertTrue(ended && process.exitValue() == 0, output);
            return output;
        } finally {
            process.destroyForcibly().waitFor();
        }
    }
}

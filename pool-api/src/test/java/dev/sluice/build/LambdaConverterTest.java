package dev.sluice.build;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LambdaConverterTest {
    private static final String EVERY_FORM = """
            interface Greeter {
                private String name() { return "default"; }
                default Supplier<String> greeting() { return () -> name(); }
                static Supplier<String> fixed() { return () -> "static"; }
            }
            static class Inner {
                private final long value;
                private Inner(long value) { this.value = value; }
                Supplier<Long> doubled() { return () -> 2 * value; }
            }
            private String secret() { return "private"; }
            private static double half(double x) { return x / 2; }

            public Object call() throws Exception {
                long wide = 1L << 40;
                int narrow = 2;
                List<Object> seen = new ArrayList<>();
                Consumer<Object> see = seen::add;

                see.accept(((DoubleFunction<String>) x -> wide + " " + narrow + " " + x + " " + secret()).apply(0.5));
                see.accept(((Supplier<Supplier<Integer>>) () -> () -> narrow).get().get());
                see.accept(((Supplier<String>) this::secret).get());
                see.accept(((Predicate<String>) "bound"::startsWith).test("bo"));
                see.accept(((BiFunction<String, Integer, Character>) String::charAt).apply("unbound", 1));
                see.accept(((ToLongFunction<List<?>>) List::size).applyAsLong(List.of(1, 2, 3)));
                see.accept(((Function<Integer, Inner>) Inner::new).apply(21).doubled().get());
                see.accept(((IntFunction<String[]>) String[]::new).apply(4).length);
                see.accept(((IntFunction<Double>) Sample::half).apply(5));
                see.accept(((ToDoubleFunction<Character>) Sample::half).applyAsDouble('b'));
                see.accept(((IntFunction<String>) Objects::toString).apply(6));
                see.accept(((LongSupplier) Optional.of(7)::get).getAsLong());
                see.accept(new Greeter() {}.greeting().get());
                see.accept(Greeter.fixed().get());
                see.accept(new ArrayList<Integer>(List.of(8, 9)) {
                    Object trim() {
                        ((BiConsumer<Integer, Integer>) this::removeRange).accept(0, 1); // It is protected.
                        return ((Supplier<String>) super::toString).get();
                    }
                }.trim());
                ((Runnable) System::nanoTime).run();
                return seen;
            }
            """;

    private static final String ONE_LAMBDA = "public Object call() { return (Runnable) () -> {}; }";

    @TempDir
    Path folder;

    @Test
    void everyFormGivesWhatItGaveBefore() throws Exception {
        compile(EVERY_FORM);
        List<?> before = (List<?>) callTwice().get(0);

        convert();

        assertEquals(15, before.size());
        assertEquals(before, callTwice().get(0));
        for (Path file : classFiles()) {
            assertFalse(contains(file, "LambdaMetafactory"), file.toString());
        }
    }

    @Test
    void aLambdaThatCapturesNothingIsMadeOnceWithoutAStaticInitializer() throws Exception {
        compile(ONE_LAMBDA);

        convert();

        List<Object> lambdas = callTwice();
        assertSame(lambdas.get(0), lambdas.get(1));
        assertEquals("Sample$$Lambda$1", lambdas.get(0).getClass().getName());
        assertFalse(contains(folder.resolve("Sample$$Lambda$1.class"), "<clinit>"));
    }

    @Test
    void aBodyGetsANameThatArchUnitDoesNotIgnore() throws Exception {
        compile(ONE_LAMBDA);

        convert();

        assertTrue(contains(folder.resolve("Sample.class"), "lambda$call$0$body"));
    }

    @Test
    void aSecondRunWritesNothing() throws Exception {
        compile(EVERY_FORM);
        convert();
        List<Path> files = classFiles();
        FileTime longAgo = FileTime.fromMillis(0);
        for (Path file : files) {
            Files.setLastModifiedTime(file, longAgo);
        }

        convert();

        assertEquals(files, classFiles());
        for (Path file : files) {
            assertEquals(longAgo, Files.getLastModifiedTime(file), file.toString());
        }
    }

    @Test
    void theClassOfARemovedLambdaIsDeleted() throws Exception {
        List<Path> sampleAlone = List.of(folder.resolve("Sample.class"));
        compile(ONE_LAMBDA);
        convert();
        assertNotEquals(sampleAlone, classFiles());

        compile("public Object call() { return 1; }");
        convert();

        assertEquals(sampleAlone, classFiles());
    }

    @Test
    void aLambdaThatCannotBeConvertedFailsTheBuild() throws Exception {
        compile("public Object call() { return (Runnable & java.io.Serializable) () -> {}; }");

        String message =
                assertThrows(IllegalArgumentException.class, this::convert).getMessage();

        assertTrue(message.startsWith("Sample.call has a lambda that is serializable"), message);
    }

    private void compile(String members) throws IOException {
        Path source = Files.writeString(folder.resolve("Sample.java"), """
                import java.util.*;
                import java.util.function.*;
                public class Sample implements java.util.concurrent.Callable<Object> { %s }
                """.formatted(members));
        ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
        assertEquals(0, javac.run(System.out, System.err, "--release", "17", "-proc:none", source.toString()));
    }

    private void convert() throws IOException {
        LambdaConverter.main(new String[] {folder.toString()});
    }

    private List<Object> callTwice() throws Exception {
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
            Callable<?> sample =
                    (Callable<?>) loader.loadClass("Sample").getConstructor().newInstance();
            return List.of(sample.call(), sample.call());
        }
    }

    private List<Path> classFiles() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(".class"))
                    .sorted()
                    .toList();
        }
    }

    private static boolean contains(Path file, String text) throws IOException {
        return Files.readString(file, ISO_8859_1).contains(text);
    }
}

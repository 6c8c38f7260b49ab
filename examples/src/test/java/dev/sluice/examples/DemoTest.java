package dev.sluice.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DemoTest {

    private static final Duration SHORT = Duration.ofMillis(150);
    private static final String SHA_256_OF_ABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    private final List<String> output = new ArrayList<>();

    @TempDir
    Path folder;

    private URI metrics;
    private String scraped;

    @Test
    void hashesFilesServesMetricsAndAddsUp() throws Exception {
        Path spaced = Files.createDirectories(folder.resolve("my files"));
        Files.writeString(spaced.resolve("100% a b.txt"), "abc");
        Files.write(spaced.resolve("big.bin"), new byte[3 << 20]);

        assertTrue(Demo.run(new Hasher(Folder.scan(spaced)), 0, SHORT, this::watch), output::toString);

        assertPrinted(SHA_256_OF_ABC + "  100% a b.txt");
        assertPrinted("The totals add up.");
        assertEquals("127.0.0.1", metrics.getHost());
        assertScrapedAboveZero("executor_rejections_tasks_total{name=\"hasher\",reason=\"full\"}");
        assertScrapedAboveZero("executor_idle_seconds_count{name=\"hasher\"}");
        assertScrapedAboveZero("executor_state{name=\"hasher\",state=\"running\"}");
    }

    @Test
    void aFileThatGoesAwayFailsItsJobsAndTheTotalsStillAddUp() throws Exception {
        Path file = Files.writeString(folder.resolve("gone.txt"), "abc");
        Hasher hasher = new Hasher(Folder.scan(folder));
        Files.delete(file);

        assertTrue(Demo.run(hasher, 0, Duration.ofMillis(30), output::add), output::toString);

        assertPrinted("No file could be hashed.");
        assertPrinted("gone.txt\": NoSuchFileException");
    }

    @Test
    void aLostJobOrAWitnessThatDisagreesDoesNotAddUp() {
        Counts right = new Counts(10, 7, 1, 2);
        Counts other = new Counts(10, 8, 0, 2);
        Counts lost = new Counts(10, 6, 1, 2);

        assertTrue(new Totals(right, right, right).addUp());
        assertFalse(new Totals(right, other, right).addUp());
        assertFalse(new Totals(right, right, other).addUp());
        assertFalse(new Totals(lost, lost, lost).addUp());
    }

    @Test
    void unreadableFilesAreLeftOutAndCounted() throws Exception {
        Path secret = Files.setPosixFilePermissions(Files.writeString(folder.resolve("secret"), "abc"), Set.of());
        assumeFalse(Files.isReadable(secret), "root can read any file");
        assertRefused("holds no file that can be read", () -> Folder.scan(folder));

        Path open = Files.writeString(folder.resolve("open"), "abc");
        assertEquals(new Folder(folder.toRealPath(), List.of(open.toRealPath()), 1), Folder.scan(folder));
    }

    @Test
    void followsALinkToTheFolderButNoneInsideIt() throws Exception {
        Path real = Files.createDirectory(folder.resolve("real"));
        Path file = Files.writeString(real.resolve("file"), "abc");
        Files.createSymbolicLink(real.resolve("loop"), real);
        Files.createSymbolicLink(real.resolve("dangling"), real.resolve("nothing"));

        Folder scanned = Folder.scan(Files.createSymbolicLink(folder.resolve("link"), real));
        assertEquals(List.of(file.toRealPath()), scanned.files());
    }

    @Test
    void saysWhatIsWrongWithTheFolder() throws Exception {
        assertRefused("no such\", which does not exist", () -> Folder.scan(folder.resolve("no such")));
        assertRefused("which holds no file. Give a folder", () -> Folder.scan(folder));
        Path file = Files.createFile(folder.resolve("file"));
        assertRefused("which is not a folder", () -> Folder.scan(file));
    }

    @ParameterizedTest
    @ValueSource(strings = {"-1", "65536", "http", ""})
    void saysWhatIsWrongWithThePort(String port) {
        assertRefused("port is \"" + port + "\"", () -> Demo.port(port));
    }

    @Test
    void saysThatThePortIsTaken() throws Exception {
        Files.createFile(folder.resolve("file"));
        Hasher hasher = new Hasher(Folder.scan(folder));
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}))) {
            int port = taken.getLocalPort();
            IOException refusal = assertThrows(IOException.class, () -> Demo.run(hasher, port, SHORT, output::add));
            assertTrue(refusal.getMessage().startsWith("port is " + port), refusal.getMessage());
        }
    }

    /** Runs on the demo's own thread, so each scrape is certain to fall within the run. */
    private void watch(String line) {
        output.add(line);
        if (line.startsWith("Metrics: ")) {
            metrics = URI.create(line.substring("Metrics: ".length()));
        } else if (line.contains("s  overload ")) {
            try (InputStream in = metrics.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
                scraped = new String(in.readAllBytes(), UTF_8);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private void assertScrapedAboveZero(String series) {
        assertTrue(
                Pattern.compile(Pattern.quote(series) + " [1-9]")
                        .matcher(scraped)
                        .find(),
                scraped);
    }

    private void assertPrinted(String text) {
        assertTrue(output.stream().anyMatch(line -> line.contains(text)), output::toString);
    }

    private static void assertRefused(String text, Executable call) {
        String message = assertThrows(IllegalArgumentException.class, call).getMessage();
        assertTrue(message.contains(text), message);
    }
}

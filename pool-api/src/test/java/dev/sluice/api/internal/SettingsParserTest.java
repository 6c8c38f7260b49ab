package dev.sluice.api.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.api.Deadlines;
import dev.sluice.api.Growth;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.Sizing;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which names and values are read, and what the error says of the others. */
class SettingsParserTest {

    private static PoolConfig read(Map<?, ?> byName) {
        return new PoolConfigBuilder().settings(byName).build();
    }

    private static IllegalArgumentException errorFor(String name, String value) {
        IllegalArgumentException thrown = assertThrows(IllegalArgumentException.class, () -> read(Map.of(name, value)));
        assertTrue(thrown.getMessage().startsWith(name), thrown::getMessage);
        return thrown;
    }

    @ParameterizedTest
    @ValueSource(strings = {"core-threads", "coreThreads", "CORE_THREADS", " core threads\t", "core.threads"})
    void nameIsReadInAnySpelling(String name) {
        assertEquals(37, read(Map.of(name, " 37\u00A0")).coreThreads());
    }

    @ParameterizedTest
    @CsvSource({
        "500ms, PT0.5S",
        "60s, PT1M",
        "PT1M, PT1M",
        "pt1m, PT1M",
        "1.5 Seconds, PT1.5S",
        "1m 30s, PT90S",
        "2h, PT2H",
        "1d, PT24H",
        "250us, PT0.00025S",
        "0s, PT0S"
    })
    void durationIsReadWithItsUnit(String text, Duration expected) {
        assertEquals(expected, read(Map.of("keep-alive", text)).keepAlive());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"60", "0", "", "s", "-5s", "1,5s", "5 weeks", "0.5ns", "1m 30", "P1Y", "9999999999999999999d"})
    void durationThatCouldBeMisreadIsRejected(String text) {
        assertMentions(errorFor("keepAlive", text), "\"" + text + "\"", "with its unit", "500ms");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"10,000|10000", "10_000|10000", "10 000|10000", "+8|8", "Unbounded|2147483647"})
    void countIsReadAsPeopleWriteIt(String text, int expected) {
        assertEquals(expected, read(Map.of("queue-capacity", text)).queueCapacity());
    }

    @ParameterizedTest
    @ValueSource(strings = {"10.000", "1,5", "8 # cores", "10k", "", "2147483648"})
    void countThatCouldBeMisreadIsRejected(String text) {
        assertMentions(errorFor("threads", text), "\"" + text + "\"", "whole number", "cpu-bound");
    }

    @Test
    void quotesAroundAValueAreIgnored() {
        assertEquals(
                read(Map.of("threads", "37", "keep-alive", "5s")),
                read(Map.of("threads", " \"37\"", "keep-alive", "'5s'")));
        assertMentions(errorFor("threads", "\"37'"), "whole number");
    }

    @Test
    void emptyValueIsNotTakenForNone() {
        assertMentions(errorFor("run-deadline", ""), "or none");
    }

    @Test
    void valueOutOfRangeIsRejectedUnderTheNameAsTyped() {
        assertMentions(errorFor("MAX_THREADS", "0"), "at least 1");
        assertMentions(errorFor("run-deadline", "0s"), "positive");
        assertMentions(errorFor("stop-on-exit", "PT-1S"), "negative");
        assertMentions(errorFor("growth", "fast"), "queue-first or threads-first");
        assertMentions(errorFor("on-reject", "retry"), "caller-runs");
        assertMentions(errorFor("on-reject", "block(5)"), "with its unit");
        assertMentions(errorFor("jmx", "maybe"), "true or false");
    }

    @ParameterizedTest
    @CsvSource({
        "max-treads, max-threads",
        "thread, threads",
        "keepAliveTime, keep-alive",
        "corePoolSize, core-threads",
        "maximumPoolSize, max-threads",
        "queue-size, queue-capacity",
        "capacity, queue-capacity",
        "orders.max-threads, max-threads",
        "allowCoreThreadTimeOut, core-threads-time-out"
    })
    void unknownNameSuggestsTheNearest(String typed, String nearest) {
        assertMentions(errorFor(typed, "1"), "Did you mean " + nearest + "?");
    }

    @Test
    void twoSpellingsOfOneNameMustAgree() {
        assertEquals(3, read(Map.of("max-threads", "3", "MAX_THREADS", 3)).maxThreads());
        assertMentions(
                assertThrows(IllegalArgumentException.class, () -> read(Map.of("max-threads", "3", "maxThreads", "4"))),
                "max-threads",
                "maxThreads",
                "one setting");
    }

    @Test
    void coreAndMaxRefineThreadsInAnyOrder() {
        PoolConfig config = read(Map.of("core-threads", "1", "threads", "io-bound"));
        assertEquals(List.of(1, Sizing.ioBound()), List.of(config.coreThreads(), config.maxThreads()));
    }

    @Test
    void propertiesBringTheirDefaultsAndOverrideThem() {
        Properties defaults = new Properties();
        defaults.putAll(Map.of("threads", "3", "queue-capacity", "5"));
        Properties own = new Properties(defaults);
        own.put("queue-capacity", 7);
        PoolConfig config = read(own);
        assertEquals(List.of(3, 7), List.of(config.maxThreads(), config.queueCapacity()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "# orders\r\n", "#orders\r\n", "\r\n"})
    void fileWithAByteOrderMarkIsRejectedWithTheMarkShown(String firstLine) throws IOException {
        String file = "\uFEFF" + firstLine + "threads = 37 \r\n";
        Properties asBytes = new Properties();
        asBytes.load(new ByteArrayInputStream(file.getBytes(UTF_8)));
        Properties asText = new Properties();
        asText.load(new StringReader(file));
        Map.of("\\u00EF\\u00BB\\u00BF", asBytes, "\\uFEFF", asText).forEach((mark, settings) -> {
            String message = assertThrows(IllegalArgumentException.class, () -> read(settings))
                    .getMessage();
            assertTrue(message.startsWith(mark), message);
        });
    }

    @Test
    void oneDeadlineChangesWithoutTheOther() {
        PoolConfig both = read(Map.of("queue-deadline", "1s", "run-deadline", "2s"));
        assertEquals(
                Deadlines.running(Duration.ofSeconds(2)),
                both.toBuilder()
                        .settings(Map.of("queue-deadline", "none"))
                        .build()
                        .deadlines());
    }

    static Stream<RejectHandler> stockHandlers() {
        return Stream.of(
                RejectHandler.abort(),
                RejectHandler.callerRuns(),
                RejectHandler.discard(),
                RejectHandler.discardOldest(),
                RejectHandler.block(),
                RejectHandler.block(Duration.ofMillis(1_500)));
    }

    @ParameterizedTest
    @MethodSource("stockHandlers")
    void toSettingsReadsBackAsTheSameConfig(RejectHandler handler) {
        PoolConfig config = new PoolConfigBuilder()
                .coreThreads(3)
                .maxThreads(Integer.MAX_VALUE)
                .keepAlive(Duration.ofSeconds(Long.MAX_VALUE, 1))
                .coreThreadsTimeOut(true)
                .unboundedQueue()
                .growth(Growth.THREADS_FIRST)
                .onReject(handler)
                .deadlines(Deadlines.inQueue(Duration.ofMillis(80)).withRun(Duration.ofHours(30)))
                .watchTasksLongerThan(Duration.ofNanos(1))
                .watchSaturationLongerThan(Duration.ofMinutes(1))
                .build();
        assertEquals(config, read(config.toSettings()));
        PoolConfig plain = new PoolConfigBuilder().build();
        assertEquals(plain, config.toBuilder().settings(plain.toSettings()).build());
    }

    @Test
    void textIsSplitAtSemicolonsAndLineBreaks() {
        assertEquals(
                Map.of("threads", "1,000", "keepAlive", "1m 30s", "on-reject", "Own[retries=3]"),
                SettingsParser.split(" threads = 1,000; keepAlive=1m 30s\r\n on-reject=Own[retries=3];"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"threads 9", "threads: 9", "threads=1; threads = 2", "# big\nthreads=9"})
    void textThatIsNotPairsIsRejectedOnOneLine(String text) {
        IllegalArgumentException thrown =
                assertThrows(IllegalArgumentException.class, () -> SettingsParser.split(text));
        assertMentions(thrown, "settings is \"" + text.replace("\n", "\\n") + "\"", "name=value", "each name once");
    }

    private static void assertMentions(Throwable thrown, String... parts) {
        for (String part : parts) {
            assertTrue(thrown.getMessage().contains(part), thrown::getMessage);
        }
    }
}

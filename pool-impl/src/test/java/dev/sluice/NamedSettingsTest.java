package dev.sluice;

import static dev.sluice.Fixture.NOTHING;
import static dev.sluice.Fixture.assertMentions;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.api.Deadlines;
import dev.sluice.api.Growth;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.Priority;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.ScheduledPool;
import dev.sluice.api.Sizing;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class NamedSettingsTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private static PoolConfig read(Map<?, ?> byName) {
        return PoolConfig.builder().settings(byName).build();
    }

    private static IllegalArgumentException refusal(String name, String value) {
        IllegalArgumentException thrown = assertThrows(
                IllegalArgumentException.class, () -> Sluice.builder("p").settings(Map.of(name, value)));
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
    void durationThatCouldBeMisreadIsRefused(String text) {
        assertMentions(refusal("keepAlive", text), "\"" + text + "\"", "with its unit", "500ms");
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
    void countThatCouldBeMisreadIsRefused(String text) {
        assertMentions(refusal("threads", text), "\"" + text + "\"", "whole number", "cpu-bound");
    }

    @Test
    void quotesAroundAValueAreDropped() {
        assertEquals(
                read(Map.of("threads", "37", "keep-alive", "5s")),
                read(Map.of("threads", " \"37\"", "keep-alive", "'5s'")));
        assertMentions(refusal("threads", "\"37'"), "whole number");
    }

    @Test
    void emptyValueIsNotTakenForNone() {
        assertMentions(refusal("run-deadline", ""), "or none");
    }

    @Test
    void valueOutOfRangeIsRefusedUnderTheNameAsTyped() {
        assertMentions(refusal("MAX_THREADS", "0"), "at least 1");
        assertMentions(refusal("run-deadline", "0s"), "positive");
        assertMentions(refusal("stop-on-exit", "PT-1S"), "negative");
        assertMentions(refusal("growth", "fast"), "queue-first or threads-first");
        assertMentions(refusal("on-reject", "retry"), "caller-runs");
        assertMentions(refusal("on-reject", "block(5)"), "with its unit");
        assertMentions(refusal("jmx", "maybe"), "true or false");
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
        assertMentions(refusal(typed, "1"), "Did you mean " + nearest + "?");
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
    void fileWithAByteOrderMarkIsRefusedWithTheMarkShown(String firstLine) throws IOException {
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
    void badSettingLeavesABuilderAsItWas() {
        Sluice.Builder builder = Sluice.builder("p").threads(3);
        assertThrows(
                IllegalArgumentException.class,
                () -> builder.settings(Map.of("threads", "9", "priorities", "on", "stop-on-exit", "5")));
        Pool pool = fixture.build(builder);
        assertEquals(3, pool.config().maxThreads());
        assertThrows(IllegalStateException.class, () -> pool.priority(Priority.HIGH));
    }

    @ParameterizedTest
    @CsvSource({"run-deadline, 5", "core-threads, 10", "priorities, true", "nonsense, 1"})
    void badSettingLeavesALivePoolAsItWas(String name, String value) {
        Pool pool = fixture.build(Sluice.builder("p").threads(3));
        PoolConfig before = pool.config();
        assertThrows(
                IllegalArgumentException.class,
                () -> pool.reconfigure(s -> s.settings(Map.of("threads", "9", "queue-capacity", "1", name, value))));
        assertEquals(before, pool.config());
    }

    @Test
    void livePoolGrowsByName() throws Exception {
        Pool pool = fixture.build(Sluice.builder("p").threads(1));
        Gate gate = fixture.occupy(pool, 1);
        pool.execute(gate);
        pool.reconfigure(settings -> settings.settings(Map.of("THREADS", "2")));
        gate.awaitArrivals(1);
        assertEquals(2, pool.stats().active());
    }

    @Test
    void settingsOfANewPoolTakeEffect() {
        ScheduledPool pool = fixture.manage(Sluice.builder("p")
                .settings(Map.of("priorities", "yes", "max-timers", "1", "cancel-timers-on-shutdown", true))
                .buildScheduled());
        assertEquals("p/high", pool.priority(Priority.HIGH).name());
        Future<?> timer = pool.schedule(NOTHING, 1, TimeUnit.HOURS);
        assertThrows(
                RejectedExecutionException.class,
                () -> pool.schedule(NOTHING, 1, TimeUnit.HOURS).isDone());
        pool.shutdown();
        assertTrue(timer.isCancelled());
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
        PoolConfig config = PoolConfig.builder()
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
        PoolConfig plain = PoolConfig.builder().build();
        assertEquals(plain, config.toBuilder().settings(plain.toSettings()).build());
    }

    @Test
    void poolWithAHandlerOfItsOwnTakesItsSettingsBack() {
        Pool pool = fixture.manage(new SluiceExecutor(1, 1, 0, SECONDS, new ArrayBlockingQueue<>(4)))
                .asPool();
        PoolConfig before = pool.config();
        Map<String, String> edited = new HashMap<>(before.toSettings());
        edited.put("max-threads", "2");
        pool.reconfigure(settings -> settings.settings(edited));
        assertEquals(before.toBuilder().maxThreads(2).build(), pool.config());
    }

    @Test
    void theFileThatBuiltAPoolCanBeReloadedUnlessAFixedSettingHasChanged() {
        try (Pool pool = Sluice.builder("p")
                .settings(Map.of("threads", "2", "spinning", "no"))
                .build()) {
            pool.reconfigure(live -> live.settings(Map.of("threads", "3", "SPINNING", "false")));
            pool.reconfigure(live -> live.settings(Map.of("threads", "4", "spinning", "off")));

            assertThrows(
                    IllegalArgumentException.class,
                    () -> pool.reconfigure(live -> live.settings(Map.of("threads", "5", "spinning", "yes"))));
            assertEquals(4, pool.config().maxThreads());
        }
    }
}

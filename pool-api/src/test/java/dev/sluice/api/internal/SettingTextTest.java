package dev.sluice.api.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.api.Deadlines;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.Rejection;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings as text: how messages show them, and that what is written can be read back. */
class SettingTextTest {

    static Stream<Arguments> hidden() {
        return Stream.of(
                Arguments.of(Map.of("thr\nods", "1"), "thr\\nods is not a setting."),
                Arguments.of(Map.of("threads\u200B", "1"), "threads\\u200B is not a setting. Did you mean threads?"),
                Arguments.of(Map.of("thr\u0435ads", "1"), "thr\\u0435ads is not a setting."),
                Arguments.of(Map.of("\t", "1"), "\\t is not a setting."),
                Arguments.of(Map.of("", "1"), "\"\" is not a setting."),
                Arguments.of(Map.of("max\nthreads", "0"), "max\\nthreads: maxThreads is 0"),
                Arguments.of(Map.of("threads", "4\r\n\u001B2"), "threads is \"4\\r\\n\\u001B2\", but"),
                Arguments.of(
                        Map.of("on-reject", "block(1\u200Bs)"),
                        "on-reject: the timeout of block(...) is \"1\\u200Bs\", but"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("hidden")
    void aMessageShowsWhatIsInvisible(Map<String, String> settings, String start) {
        String message = assertThrows(IllegalArgumentException.class, () -> new PoolConfigBuilder().settings(settings))
                .getMessage();
        assertTrue(message.startsWith(start), message);
    }

    @Test
    void theExtremesOfEverySetterAreReadBack() {
        Duration forever = ChronoUnit.FOREVER.getDuration();
        for (Duration time : List.of(Duration.ofNanos(1), Duration.ofDays(400), forever.minusNanos(1), forever)) {
            for (int count : new int[] {0, 1, Integer.MAX_VALUE}) {
                PoolConfig config = new PoolConfigBuilder()
                        .coreThreads(count)
                        .maxThreads(Math.max(1, count))
                        .queueCapacity(count)
                        .keepAlive(time)
                        .onReject(RejectHandler.block(time))
                        .deadlines(Deadlines.inQueue(time).withRun(time))
                        .watchTasksLongerThan(time)
                        .watchSaturationLongerThan(time)
                        .build();
                assertEquals(
                        config,
                        new PoolConfigBuilder().settings(config.toSettings()).build());
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " spaced\n", "'quoted'", "abort", "block(1s)"})
    void aHandlerIsTakenBackWhateverItsName(String name) {
        record Named(String name) implements RejectHandler {
            @Override
            public void onReject(Rejection rejection) {}

            @Override
            public String toString() {
                return name;
            }
        }
        PoolConfig config = new PoolConfigBuilder().onReject(new Named(name)).build();
        assertEquals(config, config.toBuilder().settings(config.toSettings()).build());
    }
}

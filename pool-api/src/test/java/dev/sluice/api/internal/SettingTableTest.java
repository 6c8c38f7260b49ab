package dev.sluice.api.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import com.google.common.collect.Maps;
import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Growth;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectHandler;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The setters, the getters and the text of a {@link PoolConfig} all agree with the table. */
class SettingTableTest {

    private static final Duration TIME = Duration.ofSeconds(7);
    private static final PoolConfig BASE =
            new PoolConfigBuilder().coreThreads(1).maxThreads(9).build();

    /** A value other than that of {@link #BASE}: as text, as it is set, and as it is read. */
    record Example(
            String name,
            String text,
            UnaryOperator<PoolConfig.Builder> setter,
            Function<PoolConfig, ?> getter,
            Object value) {}

    static List<Example> examples() {
        return List.of(
                new Example("core-threads", "7", b -> b.coreThreads(7), PoolConfig::coreThreads, 7),
                new Example("max-threads", "7", b -> b.maxThreads(7), PoolConfig::maxThreads, 7),
                new Example("keep-alive", "PT7S", b -> b.keepAlive(TIME), PoolConfig::keepAlive, TIME),
                new Example(
                        "core-threads-time-out",
                        "true",
                        b -> b.coreThreadsTimeOut(true),
                        PoolConfig::coreThreadsTimeOut,
                        true),
                new Example("queue-capacity", "7", b -> b.queueCapacity(7), PoolConfig::queueCapacity, 7),
                new Example("total-lane-capacity", "7", b -> b.totalLaneCapacity(7), PoolConfig::totalLaneCapacity, 7),
                new Example(
                        "growth",
                        "threads-first",
                        b -> b.growth(Growth.THREADS_FIRST),
                        PoolConfig::growth,
                        Growth.THREADS_FIRST),
                new Example("adaptive", "true", b -> b.adaptive(), PoolConfig::adaptive, AdaptiveMode.ON),
                new Example("max-wait", "PT7S", b -> b.maxWait(TIME), PoolConfig::maxWait, Optional.of(TIME)),
                new Example(
                        "on-reject",
                        "discard()",
                        b -> b.onReject(RejectHandler.discard()),
                        PoolConfig::rejectHandler,
                        RejectHandler.discard()),
                new Example(
                        "queue-deadline",
                        "PT7S",
                        b -> b.deadlines(Deadlines.inQueue(TIME)),
                        PoolConfig::deadlines,
                        Deadlines.inQueue(TIME)),
                new Example(
                        "run-deadline",
                        "PT7S",
                        b -> b.deadlines(Deadlines.running(TIME)),
                        PoolConfig::deadlines,
                        Deadlines.running(TIME)),
                new Example(
                        "watch-tasks-longer-than",
                        "PT7S",
                        b -> b.watchTasksLongerThan(TIME),
                        PoolConfig::watchTasksLongerThan,
                        Optional.of(TIME)),
                new Example(
                        "watch-saturation-longer-than",
                        "PT7S",
                        b -> b.watchSaturationLongerThan(TIME),
                        PoolConfig::watchSaturationLongerThan,
                        Optional.of(TIME)));
    }

    @Test
    void everyLiveSettingHasAnExample() {
        assertEquals(
                List.copyOf(BASE.toSettings().keySet()),
                examples().stream().map(Example::name).toList());
    }

    @ParameterizedTest
    @MethodSource("examples")
    void aSetterChangesItsOwnSettingAndNoOther(Example example) {
        Map<String, String> change = Map.of(example.name, example.text);
        PoolConfig bySetter = example.setter.apply(BASE.toBuilder()).build();
        PoolConfig byName = BASE.toBuilder().settings(change).build();

        assertEquals(example.value, example.getter.apply(bySetter));
        assertEquals(
                change,
                Maps.filterEntries(
                        bySetter.toSettings(),
                        entry -> !BASE.toSettings().entrySet().contains(entry)));
        assertEquals(byName, bySetter);
        assertEquals(byName.hashCode(), bySetter.hashCode());
        assertNotEquals(BASE, bySetter);
    }

    @Test
    void aConfigDoesNotFollowTheBuilderThatMadeIt() {
        PoolConfig.Builder builder = BASE.toBuilder();
        PoolConfig built = builder.build();
        builder.watchTasksLongerThan(TIME);
        built.toBuilder().watchTasksLongerThan(TIME);
        assertEquals(Optional.empty(), built.watchTasksLongerThan());
    }

    @Test
    void theTextOfAConfigNamesTheSettersAndLeavesOutWhatIsOff() {
        String start =
                "PoolConfig[coreThreads=1, maxThreads=9, keepAlive=PT1M, coreThreadsTimeOut=false, queueCapacity=";
        assertEquals(start + "65536, growth=QUEUE_FIRST, onReject=abort()]", BASE.toString());
        assertEquals(
                start + "unbounded, growth=QUEUE_FIRST, onReject=abort(), deadlines=Deadlines[queue=none, run=PT7S],"
                        + " watchTasksLongerThan=PT7S]",
                BASE.toBuilder()
                        .unboundedQueue()
                        .deadlines(Deadlines.running(TIME))
                        .watchTasksLongerThan(TIME)
                        .build()
                        .toString());
    }
}

package dev.sluice.settings;

import static dev.sluice.support.Fixture.NOTHING;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.Priority;
import dev.sluice.api.ScheduledPool;
import dev.sluice.api.internal.Setting;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What settings by name do to a builder and to a live pool. */
class NamedSettingsTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    @Test
    void theBuilderDeclaresASetterForEverySetting() {
        Set<String> declared = Stream.of(Sluice.Builder.class.getDeclaredMethods())
                .filter(method -> Modifier.isPublic(method.getModifiers()))
                .map(Method::getName)
                .collect(Collectors.toSet());
        for (Setting<?> setting : Setting.all()) {
            String setter = setting.name().endsWith("-deadline") ? "deadlines" : setting.camelCaseName();
            assertTrue(declared.contains(setter), () -> "the builder's Javadoc would not show " + setting);
        }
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
    void livePoolAcceptsAFixedSettingAtTheValueThatASetterGaveIt() {
        Pool pool = fixture.build(Sluice.builder("p").spinning(false));
        pool.reconfigure(live -> live.settings(Map.of("threads", "37", "spinning", "off")));
        assertEquals(37, pool.config().maxThreads());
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

package dev.sluice.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Throwables;
import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.ScheduledPool;
import dev.sluice.api.Sizing;
import dev.sluice.api.internal.PoolConfigBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadPoolExecutor;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

class SettingsTest {

    private static final String YAML = "spring.config.import=classpath:pools.yaml";

    @Test
    void yamlDeclaresPoolBeans() {
        try (var app = Apps.start(YAML)) {
            assertEquals(
                    Set.of("order-events", "plain"),
                    app.getBeansOfType(Pool.class).keySet());
            Pool pool = app.getBean("order-events", Pool.class);
            assertEquals("order-events", pool.name());
            assertEquals(
                    new PoolConfigBuilder()
                            .coreThreads(2)
                            .maxThreads(4)
                            .queueCapacity(10_000)
                            .keepAlive(Duration.ofSeconds(90))
                            .build(),
                    pool.config());
            assertInstanceOf(ThreadPoolExecutor.class, pool);
            assertFalse(pool instanceof ScheduledPool);
            assertEquals(
                    new PoolConfigBuilder().build(),
                    app.getBean("plain", Pool.class).config());
        }
    }

    @Test
    void theHighestPrecedenceSourceWinsHoweverItSpellsTheKey() {
        var builder = withVariables(Map.of(
                "SLUICE_POOLS_ORDEREVENTS_MAX_THREADS", "8",
                "SLUICE_POOLS_ORDEREVENTS_CORETHREADS", "3",
                "SLUICE_POOLS_ORDEREVENTS_QUEUE_CAPACITY", "${never.read}",
                "SLUICE_POOLS_MAIL_THREADS", "7",
                "SLUICE_POOLS_MAIL_SCHEDULED", "true",
                "SLUICE_SERVICE_HOST", "not a property of Sluice's"));
        try (var app = builder.properties(YAML).run("--sluice.pools.order-events.queue-capacity=6")) {
            assertEquals(
                    Set.of("order-events", "plain", "mail"),
                    app.getBeansOfType(Pool.class).keySet());
            PoolConfig config = app.getBean("order-events", Pool.class).config();
            assertEquals(3, config.coreThreads());
            assertEquals(8, config.maxThreads());
            assertEquals(6, config.queueCapacity());
            assertEquals(7, app.getBean(ScheduledPool.class).config().maxThreads());
        }
    }

    @Test
    void resolvedSizesAreLoggedAndANameStaysText() {
        CapturedLog log = new CapturedLog();
        try (var app = Apps.small().initializers(log).run("--sluice.pools[{0} 5%.Up].queue-capacity=9")) {
            assertTrue(app.containsBean("{0} 5%.Up"));
            int size = Sizing.cpuBound();
            assertTrue(
                    log.has("INFO Pool \"{0} 5%.Up\": core-threads=" + size + ", max-threads=" + size + ", "),
                    log.lines::toString);
            assertTrue(log.lines.get(0).contains("queue-capacity=9,"));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            pools.a.maxThreads=many                         | pools.a.max-threads  | but must be a whole number
            pools.a.keep-alive=60                           | pools.a.keep-alive   | a duration with its unit
            pools.a.threads=0                               | pools.a.threads      | at least 1
            pools.a.max-thraeds=4                           | pools.a.max-thraeds  | Did you mean max-threads?
            pools.a.core-threads=8 pools.a.max-threads=2    | pools.a.core-threads | must not exceed
            pools.a.threads=8 pools.a.max-threads=2         | pools.a.max-threads  | sluice.pools.a.threads has set the other
            pools.a.on-reject=block(5)                      | pools.a.on-reject    | the timeout of block(...) is "5"
            pools.a.max-timers=5                            | pools.a.max-timers   | Set sluice.pools.a.scheduled to true
            pools.a.scheduled=maybe                         | pools.a.scheduled    | true or false
            pools.a.stop-on-exit=5s                         | pools.a.stop-on-exit | Leave it out
            pools.a=4                                       | pools.a              | Write sluice.pools.a.threads
            pools.applicationTaskExecutor.threads=1         | pools.applicationTaskExecutor | Another bean is named
            pools.a.lanes.b.threads=0                       | pools.a.lanes.b.threads | at least 1
            pools.a.lanes.b.max-threads=2                   | pools.a.lanes.b.max-threads | Did you mean threads?
            pools.a.lanes.b=2                               | pools.a.lanes.b      | Write sluice.pools.a.lanes.b.threads
            pools.a.lanes.a.threads=1                       | pools.a.lanes.a      | Rename the lane
            pools.a.lane.b.threads=1                        | pools.a.lane.b.threads | A lane goes under sluice.pools.a.lanes
            pools.a.keyed.b.on-reject=caller-runs           | pools.a.keyed.b.on-reject | Use block()
            pools.a.keyed.b.after-failure=stop              | pools.a.keyed.b.after-failure | continue or halt
            limiters.a.max-wait=5                           | limiters.a.max-wait  | a duration with its unit
            pools.a.threads=1 task-scheduler=a              | task-scheduler       | scheduled=true
            pools.a.threads=1 tomcat-executor=b             | tomcat-executor      | The pool beans are [a]
            pool.a.threads=4                                | pool.a.threads       | no such property
            web.max-wiat=1s                                 | web.max-wiat         | no such property
            pools.a.threads=1 task-executor=b               | task-executor        | The pool beans are [a]
            """)
    void aBadSettingStopsStartUpAndNamesTheProperty(String given, String property, String reason) {
        String[] arguments = ("--sluice." + given.replace(" ", " --sluice.")).split(" ", -1);
        var error = startUpErrorOf(() -> Apps.small().lazyInitialization(true).run(arguments));
        assertEquals("sluice." + property, error.getName());
        assertTrue(error.getReason().contains(reason), error::getReason);
    }

    @Test
    void aBadVariableIsNamedAndEarlierPoolsEnd() {
        var builder = withVariables(Map.of("SLUICE_POOLS_LAST_KEEP_ALIVE", "60"));
        var error = startUpErrorOf(
                () -> builder.properties("sluice.pools.first.threads=1").run());
        assertEquals("sluice.pools.last.keep-alive", error.getName());
        assertTrue(error.getReason().contains("SLUICE_POOLS_LAST_KEEP_ALIVE"), error::getReason);
        Awaitility.await()
                .until(() ->
                        Sluice.pools().stream().noneMatch(pool -> pool.name().equals("first")));
    }

    @Test
    void namesThatBootCannotTellApartAreRejectedTogether() {
        for (var builder : List.of(
                Apps.small().properties("sluice.pools.db-1-1.threads=1", "sluice.pools.db-11.threads=2"),
                Apps.small().properties("sluice.pools.db-1-1.threads=1"))) {
            String reason = startUpErrorOf(() -> builder.run("--sluice.pools.db-11.queue-capacity=2"))
                    .getReason();
            assertTrue(reason.contains("pools.db-1-1") && reason.contains("pools.db-11"), reason);
        }
    }

    @Test
    void anOverrideFindsItsPoolHoweverTheNameIsSpelt() {
        var builder = withVariables(Map.of("SLUICE_POOLS_ORDEREVENTS_QUEUE_CAPACITY", "7"))
                .properties("sluice.pools.mail-out.threads=1");
        try (var app = builder.run("--sluice.pools[orderEvents].threads=1", "--sluice.pools.mailOut.threads=3")) {
            assertEquals(
                    Set.of("orderEvents", "mail-out"),
                    app.getBeansOfType(Pool.class).keySet());
            assertEquals(7, app.getBean("orderEvents", Pool.class).config().queueCapacity());
            assertEquals(3, app.getBean("mail-out", Pool.class).config().maxThreads());
        }
    }

    @Test
    void bracketsKeepNamesApartButAVariableCannot() {
        String[] both = {"sluice.pools[db-1-1].threads=1", "sluice.pools[db-11].threads=2"};
        try (var app = Apps.start(both)) {
            assertEquals(1, app.getBean("db-1-1", Pool.class).config().maxThreads());
            assertEquals(2, app.getBean("db-11", Pool.class).config().maxThreads());
        }
        var builder = withVariables(Map.of("SLUICE_POOLS_DB11_THREADS", "3")).properties(both);
        String reason = startUpErrorOf(builder::run).getReason();
        assertTrue(reason.contains("db-1-1") && reason.contains("db-11"), reason);
    }

    static InvalidConfigurationPropertyValueException startUpErrorOf(Executable start) {
        return assertInstanceOf(
                InvalidConfigurationPropertyValueException.class,
                Throwables.getRootCause(assertThrows(RuntimeException.class, start)));
    }

    static SpringApplicationBuilder withVariables(Map<String, Object> variables) {
        StandardEnvironment environment = new StandardEnvironment();
        String name = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
        environment.getPropertySources().replace(name, new SystemEnvironmentPropertySource(name, variables));
        return Apps.small().environment(environment);
    }
}

package dev.sluice.lanes;

import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.eventually;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.sluice.Sluice;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Lane;
import dev.sluice.api.Limiter;
import dev.sluice.api.Monitored;
import dev.sluice.api.MonitoredMXBean;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.RejectHandler;
import dev.sluice.api.ScheduledPool;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Listing lanes, keyed executors and limiters, and changing them by name and over JMX. */
class OperatingLanesTest {

    private static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();

    @RegisterExtension
    final Fixture fixture = new Fixture();

    private final Pool pool = fixture.pool(builder -> builder.threads(4));
    private final Lane lane = pool.lane("db", settings -> settings.settings(Map.of("Threads", " 1 ")));
    private final KeyedExecutor<String> keyed = pool.keyed(
            "keys", settings -> settings.settings(Map.of("CAPACITY_PER_KEY", "1,000", "after-failure", "Halt")));
    private final Limiter limiter = Sluice.limiter("partner", settings -> settings.settings(Map.of("maxWait", "1.5s")));

    @Test
    void poolListsWhatIsOpen() {
        ScheduledPool other = fixture.scheduled(Sluice.Builder::priorities);
        assertEquals(
                List.of("p/high", "p/normal", "p/low"),
                other.lanes().stream().map(Lane::name).toList());
        assertEquals(List.of(lane), pool.lanes());
        assertEquals(List.of(keyed), pool.keyedExecutors());

        lane.close();
        assertEquals(List.of(), pool.lanes());
    }

    @Test
    void eachShowsItsOwnSettingsAndTakesThemBack() {
        assertEquals(
                "{threads=1, queue-capacity=65536, adaptive=false, max-wait=none, on-reject=abort()}",
                lane.settings().toString());
        assertEquals(
                "{threads=all, adaptive=false, capacity=65536, capacity-per-key=1000, threads-per-key=none,"
                        + " max-wait=none, oldest-first=false, after-failure=halt, on-reject=abort()}",
                keyed.settings().toString());
        assertEquals(
                "{threads=1000, capacity=65536, adaptive=false, max-wait=PT1.5S}",
                limiter.settings().toString());

        lane.reconfigure(settings -> settings.onReject((RejectHandler) rejection -> {}));
        for (Monitored each : List.of(pool, lane, keyed, limiter)) {
            PoolConfig before = each.config();
            each.reconfigure(each.settings());
            assertEquals(before, each.config());
        }
    }

    @Test
    void laneThatGrowsStartsItsWaitingTasksAndCanFollowItsPoolAgain() throws Exception {
        Gate gate = fixture.occupy(lane, 1);
        lane.execute(gate);
        lane.reconfigure(Map.of("threads", 2));
        gate.awaitArrivals(1);

        lane.reconfigure(Map.of("threads", "ALL"));
        pool.reconfigure(Map.of("threads", 6));
        assertEquals(6, lane.stats().limit());
    }

    @ParameterizedTest
    @CsvSource({
        "max-threads, 2, Did you mean threads?",
        "adaptive, maybe, false or observe",
        "run-deadline, 1s, Only a pool has it"
    })
    void badSettingChangesNothing(String name, String value, String hint) {
        for (Monitored each : List.of(lane, keyed, limiter)) {
            Map<String, String> before = each.settings();
            assertMentions(
                    assertThrows(
                            IllegalArgumentException.class,
                            () -> each.reconfigure(Map.of("threads", "3", name, value))),
                    name,
                    hint);
            assertEquals(before, each.settings());
        }
    }

    @Test
    void jmxShowsEachUntilItEnds() throws Exception {
        Sluice.registerMBean(pool);
        Lane later = pool.lane("later \"one\"", settings -> {});
        ObjectName ofLimiter = Sluice.registerMBean(limiter);
        Map<Monitored, ObjectName> names = Map.of(
                lane, new ObjectName("dev.sluice:type=Lane,name=\"p/db\""),
                later, new ObjectName("dev.sluice:type=Lane,name=" + ObjectName.quote(later.name())),
                keyed, new ObjectName("dev.sluice:type=KeyedExecutor,name=\"p/keys\""),
                limiter, ofLimiter);

        names.forEach((each, name) -> {
            MonitoredMXBean bean = JMX.newMXBeanProxy(SERVER, name, MonitoredMXBean.class);
            bean.reconfigure("threads=3; adaptive=observe");
            assertEquals(3, each.config().maxThreads());
            assertEquals(each.settings(), bean.getSettings());
        });
        SERVER.unregisterMBean(ofLimiter);
        pool.close();
        eventually().until(() -> names.values().stream().noneMatch(SERVER::isRegistered));
    }
}

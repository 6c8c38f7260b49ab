package dev.sluice.diagnostics;

import static dev.sluice.support.Fixture.NOTHING;
import static dev.sluice.support.Fixture.assertMentions;
import static dev.sluice.support.Fixture.awaitIdle;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.net.InetAddresses;
import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import dev.sluice.SluiceQueue;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolMXBean;
import dev.sluice.api.RejectHandler;
import dev.sluice.support.Fixture;
import dev.sluice.support.Gate;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.ServerSocket;
import java.rmi.server.RMIServerSocketFactory;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.management.JMX;
import javax.management.MBeanParameterInfo;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXConnectorServer;
import javax.management.remote.JMXConnectorServerFactory;
import javax.management.remote.JMXServiceURL;
import javax.management.remote.rmi.RMIConnectorServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Everything here goes through a real connection, on the loopback address alone. */
class JmxTest {

    private static final String LOOPBACK = "127.0.0.1";
    private static final String ADVERTISED_HOST = "java.rmi.server.hostname";

    private static JMXConnectorServer server;
    private static JMXConnector client;
    private static MBeanServerConnection connection;

    @RegisterExtension
    final Fixture fixture = new Fixture();

    @BeforeAll
    @SuppressWarnings("BanJNDI") // The address holds the stub of the server that is started here. Nothing is looked up.
    static void connect() throws IOException {
        System.setProperty(ADVERTISED_HOST, LOOPBACK); // Or the client would connect to the machine's own name.
        RMIServerSocketFactory sockets = port -> new ServerSocket(port, 0, InetAddresses.forString(LOOPBACK));
        server = JMXConnectorServerFactory.newJMXConnectorServer(
                new JMXServiceURL("rmi", LOOPBACK, 0),
                Map.of(RMIConnectorServer.RMI_SERVER_SOCKET_FACTORY_ATTRIBUTE, sockets),
                ManagementFactory.getPlatformMBeanServer());
        server.start();
        client = JMXConnectorFactory.connect(server.getAddress());
        connection = client.getMBeanServerConnection();
    }

    @AfterAll
    static void disconnect() throws IOException {
        client.close();
        server.stop();
        System.clearProperty(ADVERTISED_HOST);
    }

    private static ObjectName nameOf(String pool) throws Exception {
        return new ObjectName("dev.sluice:type=Pool,name=" + ObjectName.quote(pool));
    }

    private static PoolMXBean remote(Pool pool) throws Exception {
        return JMX.newMXBeanProxy(connection, nameOf(pool.name()), PoolMXBean.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"orders", "100% \"a,b\"=c", "*?:\\"})
    void poolIsReadAndDumpedUntilItEnds(String name) throws Exception {
        Pool pool = fixture.build(Sluice.builder(name)
                .coreThreads(1)
                .maxThreads(2)
                .queueCapacity(3)
                .jmx());
        pool.submit(NOTHING).get();
        awaitIdle(pool);
        Gate gate = fixture.occupy(pool, 1);
        IntStream.range(0, 4).forEach(i -> pool.execute(gate));
        gate.awaitArrivals(1);
        IntStream.range(0, 5).forEach(i -> assertFalse(pool.tryExecute(gate)));
        PoolMXBean bean = remote(pool);
        assertEquals(List.of(name, "RUNNING"), List.of(bean.getName(), bean.getState()));
        assertEquals(List.of(1, 2, 3), List.of(bean.getCoreThreads(), bean.getMaxThreads(), bean.getQueueCapacity()));
        assertEquals(List.of(2, 2, 3), List.of(bean.getThreads(), bean.getActive(), bean.getQueued()));
        assertEquals(List.of(1L, 0L, 5L), List.of(bean.getCompleted(), bean.getFailed(), bean.getRejected()));
        assertEquals(pool.config().toSettings(), bean.getSettings());
        assertTrue(bean.dump().contains("Queued: 3 x dev.sluice.support.Gate"));
        pool.shutdown();
        assertEquals("SHUTDOWN", bean.getState());
        gate.open();
        pool.close();
        assertFalse(connection.isRegistered(nameOf(name)));
    }

    @Test
    void poolIsResizedReconfiguredAndPaused() throws Exception {
        Pool pool = fixture.build(Sluice.builder("tuned").settings(Map.of("threads", "10", "jmx", "true")));
        PoolMXBean bean = remote(pool);
        PoolConfig before = pool.config();
        bean.resize(40, 50);
        bean.reconfigure(" queueCapacity = 1,000; KEEP_ALIVE=5s\r\n on-reject=caller-runs;");
        assertEquals(
                before.toBuilder()
                        .coreThreads(40)
                        .maxThreads(50)
                        .queueCapacity(1_000)
                        .keepAlive(Duration.ofSeconds(5))
                        .onReject(RejectHandler.callerRuns())
                        .build(),
                pool.config());
        bean.pause();
        assertTrue(pool.isPaused() && bean.isPaused());
        bean.resume();
        assertFalse(pool.isPaused());
    }

    @Test
    void badChangeIsExplainedAndChangesNothing() throws Exception {
        Pool pool = fixture.build(Sluice.builder("rejecting").threads(2).jmx());
        PoolMXBean bean = remote(pool);
        PoolConfig before = pool.config();
        assertMentions(assertThrows(IllegalArgumentException.class, () -> bean.resize(9, 3)), "must not exceed");
        assertMentions(assertThrows(IllegalArgumentException.class, () -> bean.reconfigure("threads 9")), "name=value");
        assertMentions(
                assertThrows(IllegalArgumentException.class, () -> bean.reconfigure("threads=9; keep-alve=1s")),
                "Did you mean keep-alive?");
        assertEquals(before, pool.config());
    }

    @Test
    void consoleIsToldTheNamesOfParameters() throws Exception {
        fixture.build(Sluice.builder("described").jmx());
        assertEquals(
                List.of("coreThreads", "maxThreads"),
                Arrays.stream(connection.getMBeanInfo(nameOf("described")).getOperations())
                        .filter(operation -> operation.getName().equals("resize"))
                        .flatMap(operation -> Arrays.stream(operation.getSignature()))
                        .map(MBeanParameterInfo::getName)
                        .toList());
    }

    @Test
    void secondPoolOfOneNameIsNumberedAndOutlivesTheFirst() throws Exception {
        Pool first = fixture.build(Sluice.builder("twin").jmx());
        SluiceExecutor second = fixture.manage(new SluiceExecutor("twin", 1, 7, 0, SECONDS, new SluiceQueue<>(1)));
        ObjectName name = Sluice.registerMBean(second.asPool());
        assertEquals("2", name.getKeyProperty("instance"));
        first.close();
        assertEquals(7, connection.getAttribute(name, "MaxThreads"));
        second.close();
        assertFalse(connection.isRegistered(name));
    }

    @Test
    void poolIsNotRegisteredUnaskedOrAfterItsEnd() throws Exception {
        Pool pool = fixture.build(Sluice.builder("hidden"));
        assertFalse(connection.isRegistered(nameOf("hidden")));
        pool.close();
        assertFalse(connection.isRegistered(Sluice.registerMBean(pool)));
    }
}

package dev.sluice.benchmarks.service;

import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.zaxxer.hikari.HikariDataSource;
import dev.sluice.ManualClock;
import dev.sluice.Sluice;
import dev.sluice.api.Deadlines;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.benchmarks.adaptive.Postgres;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a run limit leaves running on a real PostgreSQL. Its name keeps it out of {@code mvn verify}; .ci/postgres runs it. */
class CancelIT {

    private static final int THREADS = 8;
    private static final int QUERIES = 96;
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @ParameterizedTest
    @CsvSource({"false, true, 0", "true, true, 0", "true, false, 96"})
    void queriesThatOverrunAreLeftRunningOnlyWithoutACancelAction(boolean virtual, boolean withAction, int left)
            throws Exception {
        assumeTrue(!virtual || Runtime.version().feature() >= 21, "virtual threads need Java 21");
        ManualClock clock = new ManualClock();
        Sluice.Builder builder = Sluice.builder("p")
                .threads(THREADS)
                .deadlines(Deadlines.running(Duration.ofSeconds(1)))
                .clock(clock);
        try (Postgres database = Postgres.start(2 * QUERIES);
                Connection observer = DriverManager.getConnection(database.url());
                HikariDataSource connections = new HikariDataSource();
                Pool pool = (virtual ? builder.virtualThreads() : builder).build()) {
            connections.setJdbcUrl(database.url());
            connections.setMaximumPoolSize(THREADS);
            Lane db = pool.lane("db", lane -> lane.threads(THREADS));

            for (int round = 1; round <= QUERIES / THREADS; round++) {
                for (int i = 0; i < THREADS; i++) {
                    db.submit(() -> sleep(connections, withAction));
                }
                int expected = withAction ? THREADS : round * THREADS;
                await().atMost(PATIENCE).until(() -> sleepers(observer) == expected);
                clock.skip(Duration.ofSeconds(1));
                assertTrue(pool.awaitIdle(PATIENCE));
            }

            assertEquals(QUERIES, db.stats().failed());
            await().atMost(PATIENCE).until(() -> sleepers(observer) == left);
        }
    }

    private static boolean sleep(HikariDataSource connections, boolean withAction) throws SQLException {
        try (Connection connection = connections.getConnection();
                PreparedStatement query = connection.prepareStatement("SELECT pg_sleep(300)")) {
            return withAction ? Sluice.onCancel(query::cancel, query::execute) : query.execute();
        }
    }

    private static int sleepers(Connection observer) throws SQLException {
        try (Statement sql = observer.createStatement();
                ResultSet count =
                        sql.executeQuery("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'")) {
            count.next();
            return count.getInt(1);
        }
    }
}

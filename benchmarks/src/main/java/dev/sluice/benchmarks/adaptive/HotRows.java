package dev.sluice.benchmarks.adaptive;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** Transactions on a real PostgreSQL, each of which updates an account, a teller and one of very few branches. */
final class HotRows implements Work {

    static final int BRANCHES = 2;

    /** Autovacuum has slots of its own; this is for {@link #reset} and pgbench. */
    private static final int SPARE_CONNECTIONS = 10;

    /** Most recently used first, so that a small pool keeps to a few warm server processes. */
    private final BlockingDeque<Connection> idle = new LinkedBlockingDeque<>();

    private final Postgres server;

    /** Opens every connection now, so that no pool pays for that. They end with the server. */
    HotRows(Postgres server) throws IOException {
        this.server = server;
        server.createPgbenchTables(BRANCHES);
        IntStream.range(0, Contender.MAX_THREADS).parallel().forEach(i -> idle.add(connect()));
    }

    static Postgres startServer() throws IOException {
        return Postgres.start(Contender.MAX_THREADS + SPARE_CONNECTIONS);
    }

    @Override
    public void run() throws SQLException, InterruptedException {
        Connection connection = idle.takeFirst();
        try {
            transact(connection);
        } finally {
            idle.addFirst(connection);
        }
    }

    /** Clears away dead versions of the hot rows, as pgbench does before a run. */
    @Override
    public void reset() throws SQLException {
        try (Connection connection = DriverManager.getConnection(server.url());
                Statement statement = connection.createStatement()) {
            statement.execute("VACUUM pgbench_branches, pgbench_tellers");
        }
    }

    private Connection connect() {
        try {
            Connection connection = DriverManager.getConnection(server.url() + "&sslmode=disable&prepareThreshold=1");
            connection.setAutoCommit(false);
            transact(connection); // The first one prepares the statements and fills the server process's caches.
            return connection;
        } catch (SQLException e) {
            throw new IllegalStateException("Could not open connection " + (idle.size() + 1), e);
        }
    }

    private static void transact(Connection connection) throws SQLException {
        try {
            update(connection, "UPDATE pgbench_accounts SET abalance = abalance + ? WHERE aid = ?", 100_000 * BRANCHES);
            update(connection, "UPDATE pgbench_tellers SET tbalance = tbalance + ? WHERE tid = ?", 10 * BRANCHES);
            update(connection, "UPDATE pgbench_branches SET bbalance = bbalance + ? WHERE bid = ?", BRANCHES);
            connection.commit();
        } catch (SQLException e) {
            connection.rollback();
            throw e;
        }
    }

    private static void update(Connection connection, String sql, int rows) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.setInt(1, ThreadLocalRandom.current().nextInt(-5_000, 5_001));
            statement.setInt(2, ThreadLocalRandom.current().nextInt(rows) + 1);
            statement.executeUpdate();
        }
    }
}

package dev.sluice.benchmarks.service;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** The application: one transaction for each request, on pgbench's tables with one branch. It knows nothing of Sluice. */
@EnableAutoConfiguration
@RestController
class Bank {

    static final int ACCOUNTS = 100_000;
    private static final int TELLERS = 10;

    /** Stands for work under the branch's lock. It reads no table, so its cost stays the same as the tables age. */
    private static final int ROWS_SUMMED = 25_000;

    private final DataSource database;
    private volatile boolean closing;

    Bank(DataSource database) {
        this.database = database;
    }

    @PostMapping("/deposits/{account}")
    ResponseEntity<Void> deposit(@PathVariable("account") int account) throws SQLException {
        try (Connection connection = database.getConnection()) {
            if (closing) { // Working off the backlog of an overload would take longer than measuring it did.
                return ResponseEntity.status(HttpStatus.GONE).build();
            }
            connection.setAutoCommit(false); // The pool rolls back what is not committed.
            int teller = account % TELLERS + 1;
            execute(connection, "UPDATE pgbench_accounts SET abalance = abalance + 1 WHERE aid = ?", account);
            execute(connection, "UPDATE pgbench_tellers SET tbalance = tbalance + 1 WHERE tid = ?", teller);
            execute(connection, "UPDATE pgbench_branches SET bbalance = bbalance + 1 WHERE bid = ?", 1);
            execute(connection, "SELECT sum(n) FROM generate_series(1, ?) n", ROWS_SUMMED);
            execute(connection, "INSERT INTO pgbench_history (aid, delta) VALUES (?, 1)", account);
            connection.commit();
            return ResponseEntity.ok().build();
        }
    }

    @EventListener(ContextClosedEvent.class)
    void onClose() {
        closing = true;
    }

    private static void execute(Connection connection, String sql, int parameter) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.setInt(1, parameter);
            statement.execute();
        }
    }
}

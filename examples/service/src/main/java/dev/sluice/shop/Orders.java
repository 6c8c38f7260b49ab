package dev.sluice.shop;

import static java.util.Objects.requireNonNull;

import dev.sluice.Sluice;
import dev.sluice.api.Lane;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Repository;

/** The table of orders. Every statement runs on the lane {@code db}, which has a thread for each connection. */
@Repository
class Orders {

    private static final String SUM = "SELECT COALESCE(SUM(cents), 0) FROM orders WHERE placed >= ?";

    private final Lane db;
    private final JdbcTemplate jdbc;

    Orders(@Qualifier("db") Lane db, JdbcTemplate jdbc) {
        this.db = db;
        this.jdbc = jdbc;
    }

    CompletableFuture<Integer> add(int cents, Instant placed) {
        return db.supplyAsync(() -> jdbc.update("INSERT INTO orders (cents, placed) VALUES (?, ?)", cents, placed));
    }

    CompletableFuture<Long> centsSince(Instant start) {
        return db.supplyAsync(() -> requireNonNull(jdbc.execute(SUM, (PreparedStatement query) -> {
            query.setObject(1, start);
            try (ResultSet rows = Sluice.onCancel(query::cancel, query::executeQuery)) {
                rows.next();
                return rows.getLong(1);
            }
        })));
    }
}

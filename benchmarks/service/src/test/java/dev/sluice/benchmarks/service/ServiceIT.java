package dev.sluice.benchmarks.service;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.sluice.benchmarks.adaptive.Postgres;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Overloads the service over a real PostgreSQL. Its name keeps it out of {@code mvn verify}; .ci/postgres runs it. */
class ServiceIT {

    private static final int REQUESTS = 100;

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private String address;

    @Test
    void overloadIsShedAndEveryDepositIsAccountedFor() throws Exception {
        try (Postgres database = Postgres.start(20);
                Server server = new Server(database.url());
                Connection connection = DriverManager.getConnection(database.url());
                Statement sql = connection.createStatement()) {
            database.createPgbenchTables(1);
            List<String> properties = List.of("sluice.web.adaptive=true", "server.tomcat.threads.max=20");
            address = "http://127.0.0.1:" + server.restart(10, properties).getPort();

            // While the hot row is locked nothing finishes, so this is overload on a machine of any speed.
            connection.setAutoCommit(false);
            sql.execute("SELECT * FROM pgbench_branches FOR UPDATE");
            var answers = IntStream.rangeClosed(1, REQUESTS)
                    .mapToObj(
                            account -> send(request("/deposits/" + account).POST(HttpRequest.BodyPublishers.noBody())))
                    .toList();
            await().atMost(Duration.ofMinutes(1))
                    .until(() ->
                            answers.stream().filter(CompletableFuture::isDone).count() >= REQUESTS - 20);
            assertEquals(200, get("/actuator/health").statusCode());
            connection.commit();

            List<Integer> accepted = new ArrayList<>();
            for (int account = 1; account <= REQUESTS; account++) {
                var answer = answers.get(account - 1).get(60, SECONDS);
                if (answer.statusCode() == 200) {
                    accepted.add(account);
                } else {
                    assertEquals(503, answer.statusCode());
                    assertEquals(List.of("1"), answer.headers().allValues("Retry-After"));
                }
            }
            assertFalse(accepted.isEmpty());
            assertEquals(accepted, column(sql, "SELECT aid FROM pgbench_history ORDER BY aid"));
            assertEquals(List.of(accepted.size()), column(sql, "SELECT bbalance FROM pgbench_branches"));
            await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> checkCounts(server.limiter(), accepted.size()));
        }
    }

    private static void checkCounts(Map<String, Object> limiter, int accepted) {
        Map<?, ?> endings = (Map<?, ?>) limiter.get("endings");
        assertEquals(0, limiter.get("active"));
        assertEquals(0, limiter.get("queued"));
        assertEquals(accepted, endings.get("COMPLETED"));
        assertEquals(REQUESTS - accepted, endings.get("REJECTED"));
        assertEquals(
                REQUESTS,
                endings.values().stream().mapToInt(Integer.class::cast).sum());
    }

    private static List<Integer> column(Statement sql, String query) throws SQLException {
        List<Integer> values = new ArrayList<>();
        try (ResultSet rows = sql.executeQuery(query)) {
            while (rows.next()) {
                values.add(rows.getInt(1));
            }
        }
        return values;
    }

    private HttpResponse<String> get(String path) throws Exception {
        return send(request(path).header("Accept", "application/json")).get(60, SECONDS);
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(address + path));
    }

    private CompletableFuture<HttpResponse<String>> send(HttpRequest.Builder request) {
        return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
    }
}

package dev.sluice.spring;

import static dev.sluice.spring.Apps.resultOf;
import static dev.sluice.spring.Apps.threadName;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolStats;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Whole applications, with Tomcat, the Actuator and Prometheus's registry. Each takes seconds, so there are few. */
@SuppressWarnings("try")
class WebApplicationTest {

    @EnableAutoConfiguration
    @RestController
    static class Shop {
        final BlockingTask slowRequest = new BlockingTask();
        private final Pool orders;

        Shop(@Qualifier("orders") Pool orders) {
            this.orders = orders;
        }

        @GetMapping("/callable")
        Callable<String> callable() {
            return Apps::threadName;
        }

        @GetMapping("/thread")
        String thread() {
            return threadName();
        }

        @GetMapping("/stats")
        PoolStats stats() {
            return orders.stats();
        }

        @GetMapping("/slow")
        String slow() throws Exception {
            slowRequest.run();
            return resultOf(orders.submit(Apps::threadName));
        }
    }

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private String address;

    @Test
    void theBootUnderTestIsTheOneAskedFor() {
        assertEquals(System.getProperty("expected.boot"), SpringBootVersion.getVersion());
    }

    @Test
    void byDefaultPoolsAreShownButNotChangedAndStopAfterTheServer() throws Exception {
        try (var app = start()) {
            Pool orders = app.getBean(Pool.class);
            assertEquals("task-1", get("/callable").body());
            checkListAndDump(orders);
            checkMeters();

            assertEquals(405, post("/orders", "{\"settings\": \"threads=5\"}").statusCode());
            assertEquals(404, post("/orders/pause", "{}").statusCode());
            assertEquals(1, orders.config().maxThreads());
            assertFalse(orders.isPaused());

            checkARequestInFlightOutlastsTheClose(app);
            assertTrue(orders.isTerminated());
        }
    }

    @Test
    void oncePermittedTheEndpointChangesThePoolThatServesRequests() throws Exception {
        try (var app = start("management.endpoint.sluice.access=unrestricted", "sluice.task-executor=orders")) {
            Pool orders = app.getBean(Pool.class);
            assertEquals("orders-1", get("/callable").body());

            var changed = post("/orders", "{\"settings\": \"threads=5; queueCapacity = 70\"}");
            assertEquals("5", at(changed, "settings", "max-threads"));
            assertEquals(70, orders.config().queueCapacity());

            var rejected = post("/orders", "{\"settings\": \"threads=6; keep-alive=60\"}");
            assertEquals(400, rejected.statusCode());
            assertTrue(at(rejected, "error").toString().startsWith("keep-alive is \"60\", but"), rejected::body);
            assertEquals(5, orders.config().maxThreads());
            var notPairs = post("/orders", "{\"settings\": \"threads 6\"}");
            assertTrue(String.valueOf(at(notPairs, "error")).contains("name=value"), notPairs::body);
            assertEquals(400, post("/orders", "{}").statusCode());
            assertEquals(404, post("/nothing", "{\"settings\": \"threads=6\"}").statusCode());

            assertEquals(true, at(post("/orders/pause", "{}"), "paused"));
            assertTrue(orders.isPaused());
            assertEquals(400, post("/orders/explode", "{}").statusCode());
            assertEquals(false, at(post("/orders/resume", "{}"), "paused"));
        }
    }

    @Test
    void enablingTheEndpointPermitsNoChangeAndAnUnrunCallableIsAnswered() throws Exception {
        try (var app = start(
                "management.endpoints.enabled-by-default=true",
                "sluice.task-executor=orders",
                "spring.mvc.async.request-timeout=1h")) {
            Pool orders = app.getBean(Pool.class);
            assertEquals(403, post("/orders/pause", "{}").statusCode());
            assertEquals(403, post("", "{}").statusCode());
            assertEquals(403, post("/orders", "{\"settings\": \"threads=5\"}").statusCode());
            assertFalse(orders.isPaused());
            assertEquals("orders-1", get("/callable").body());

            try (BlockingTask blocker = BlockingTask.on(orders)) {
                orders.reconfigure(settings -> settings.settings(Map.of("queue-deadline", "20ms")));
                assertEquals(503, get("/callable").statusCode());
                orders.reconfigure(
                        settings -> settings.settings(Map.of("queue-capacity", "0", "on-reject", "discard")));
                assertEquals(503, get("/callable").statusCode());
            }
        }
    }

    @Test
    void tomcatStaysOnItsPoolUnderVirtualThreadsAndTheEndpointChangesLanesAndLimiters() throws Exception {
        try (var app = start(
                "management.endpoint.sluice.access=unrestricted",
                "spring.threads.virtual.enabled=true",
                "sluice.tomcat-executor=http",
                "sluice.web.adaptive=true",
                "sluice.pools.http.threads=20",
                "sluice.pools.orders.lanes.db.threads=2",
                "sluice.pools.orders.keyed.accounts=",
                "sluice.limiters.partner.threads=3")) {
            String thread = get("/thread").body();
            assertTrue(thread.matches("http-[0-9]+"), thread);
            assertEquals(18, at(get("/actuator/sluice/web-requests"), "capacity"));
            post("/http", "{\"settings\": \"threads=50\"}");
            assertEquals(400, post("/http/pause", "{}").statusCode());
            assertEquals(45, at(get("/actuator/sluice/web-requests"), "capacity"));

            assertEquals("2", at(get("/actuator/sluice"), "pools", "orders", "lanes", "db", "settings", "threads"));
            for (String path : List.of("/orders/lanes/db", "/orders/lanes/accounts", "/partner")) {
                assertEquals(7, at(post(path, "{\"settings\": \"threads=7\"}"), "limit"));
                assertEquals(400, post(path, "{\"settings\": \"threads=0\"}").statusCode());
                assertEquals("7", at(get("/actuator/sluice" + path), "settings", "threads"));
            }
            assertTrue(
                    get("/actuator/prometheus").body().contains("executor_pool_max_threads{name=\"orders/db\"} 7.0"));
            assertEquals(404, get("/actuator/sluice/orders/lanes/nothing").statusCode());

            var reloaded = post("", "{}");
            assertEquals(Map.of("threads", "2"), at(reloaded, "changed", "orders/db"), reloaded::body);
            assertEquals(18, at(get("/actuator/sluice/web-requests"), "capacity"));
        }
    }

    private void checkListAndDump(Pool orders) throws Exception {
        try (Pool notABean = Sluice.single("elsewhere");
                BlockingTask blocker = BlockingTask.on(orders)) {
            var list = get("/actuator/sluice");
            assertEquals(1, at(list, "pools", "orders", "active"));
            assertEquals(1, at(list, "pools", "orders", "limit"));
            assertEquals(Map.of(), at(list, "limiters"));
            assertEquals("1", at(list, "pools", "orders", "settings", "max-threads"));
            assertEquals(1, at(get("/stats"), "active")); // An application may return PoolStats from a controller.
            assertEquals("RUNNING", at(list, "pools", "elsewhere", "state"));

            List<?> lines = (List<?>) at(get("/actuator/sluice/orders"), "dump");
            assertTrue(lines.toString().contains("BlockingTask.run"), lines::toString);
            var text = resultOf(send(request("/actuator/sluice/orders").header("Accept", "text/plain")));
            assertTrue(text.body().contains("BlockingTask.run") && !text.body().startsWith("{"), text::body);
            assertEquals(404, get("/actuator/sluice/nothing").statusCode());
        }
    }

    /** Prometheus drops a meter whose tags differ from those of another with its name. */
    private void checkMeters() throws Exception {
        List<String> scrape = get("/actuator/prometheus").body().lines().toList();
        for (String start : List.of(
                "executor_pool_max_threads{name=\"orders\"} 1.0",
                "executor_completed_tasks_total{name=\"orders\"}",
                "executor_seconds_count{name=\"orders\"}",
                "executor_pool_core_threads{name=\"applicationTaskExecutor\"} 8.0",
                "executor_completed_tasks_total{name=\"applicationTaskExecutor\"}")) {
            assertEquals(
                    1, scrape.stream().filter(line -> line.startsWith(start)).count(), start);
        }
    }

    private void checkARequestInFlightOutlastsTheClose(ConfigurableApplicationContext app) throws Exception {
        Thread closer = new Thread(app::close);
        try (BlockingTask slowRequest = app.getBean(Shop.class).slowRequest) {
            var response = send(request("/slow"));
            slowRequest.awaitStart();
            closer.start();
            await().atMost(Duration.ofMinutes(1)).until(() -> waitsForTheServer(closer));
            slowRequest.release();
            assertEquals("orders-1", resultOf(response).body());
        }
        closer.join();
    }

    private static boolean waitsForTheServer(Thread closer) {
        List<String> classes = Stream.of(closer.getStackTrace())
                .map(StackTraceElement::getClassName)
                .toList();
        int latch = classes.indexOf("java.util.concurrent.CountDownLatch");
        return latch >= 0 && classes.get(latch + 1).endsWith("$LifecycleGroup");
    }

    private ConfigurableApplicationContext start(String... properties) {
        var app = new SpringApplicationBuilder(Shop.class)
                .properties(
                        "sluice.pools.orders.threads=1", "management.endpoints.web.exposure.include=sluice,prometheus")
                .properties(properties)
                .run();
        address = "http://127.0.0.1:" + app.getEnvironment().getProperty("local.server.port");
        return app;
    }

    private HttpResponse<String> get(String path) throws Exception {
        return resultOf(send(request(path).header("Accept", "*/*")));
    }

    private HttpResponse<String> post(String path, String json) throws Exception {
        return resultOf(send(request("/actuator/sluice" + path)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(json))));
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(address + path));
    }

    private CompletableFuture<HttpResponse<String>> send(HttpRequest.Builder request) {
        return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    private static Object at(HttpResponse<String> response, String... path) {
        Object value = JsonParserFactory.getJsonParser().parseMap(response.body());
        for (String key : path) {
            value = ((Map<?, ?>) value).get(key);
        }
        return value;
    }
}

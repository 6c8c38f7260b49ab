package dev.sluice.spring;

import static dev.sluice.spring.Apps.resultOf;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.api.AdaptiveMode;
import dev.sluice.api.Limiter;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolStats;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.catalina.startup.Tomcat;
import org.apache.coyote.AbstractProtocol;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;

/** The limiter in front of a real Tomcat. Each application takes a second or so to start, so there are few. */
@SuppressWarnings("try")
class WebLimiterTest {

    @EnableAutoConfiguration
    @RestController
    static class Shop {
        final BlockingTask slow = new BlockingTask();
        final CompletableFuture<ResponseEntity<String>> later = new CompletableFuture<>();
        final SseEmitter stream = new SseEmitter(0L);

        @RequestMapping("/**")
        String anything() {
            return "shop";
        }

        @GetMapping("/slow")
        void slow() {
            slow.run();
        }

        @GetMapping("/throws")
        void fail() {
            throw new IllegalStateException("On purpose.");
        }

        @GetMapping("/sends-error")
        void sendError(HttpServletResponse response) throws IOException {
            response.sendError(502);
        }

        @GetMapping("/forwards")
        void forward(HttpServletRequest request, HttpServletResponse response) throws Exception {
            request.getRequestDispatcher("/mvc/elsewhere").forward(request, response);
        }

        @GetMapping("/later")
        CompletableFuture<ResponseEntity<String>> later() {
            return later;
        }

        @GetMapping("/stream")
        SseEmitter stream() {
            return stream;
        }
    }

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private String address;
    private Limiter limiter;

    @Test
    void overloadIsShedWhileTheActuatorAnswers() throws Exception {
        try (var app = start(
                        "server.tomcat.threads.max=10",
                        "sluice.web.max-wait=none",
                        "sluice.web.excluded-paths[0]=/open/**",
                        "server.servlet.context-path=/shop",
                        "management.endpoints.web.base-path=/",
                        "management.endpoints.web.path-mapping.health=up",
                        "management.endpoints.enabled-by-default=true");
                BlockingTask slow = app.getBean(Shop.class).slow) {
            assertEquals(10, tomcatThreads(app));
            address += "/shop";
            var admitted = Stream.generate(() -> send("/slow")).limit(8).toList();
            eventually(() -> assertEquals(7, limiter.stats().queued()));

            var refused = get("/orders");
            assertEquals(503, refused.statusCode());
            assertEquals(List.of("1"), refused.headers().allValues("Retry-After"));
            MeterRegistry meters = app.getBean(MeterRegistry.class);
            eventually(() -> assertEquals(
                    1,
                    meters.find("http.server.requests")
                            .tag("status", "503")
                            .timers()
                            .size()));
            assertEquals(
                    7,
                    meters.get("executor.queued")
                            .tag("name", "web-requests")
                            .gauge()
                            .value());

            for (String path : List.of("/up", "/up/liveness", "/readyz", "/open/a%20b")) {
                assertEquals(200, get(path).statusCode(), path);
            }
            checkThatNoExemptionReachesTheApplication();
            var shown = (Map<?, ?>) ((Map<?, ?>) json(get("/sluice")).get("limiters")).get("web-requests");
            assertEquals(1, shown.get("limit"));
            assertFalse(shown.get("limitReason").toString().isEmpty());
            assertEquals(403, post("/sluice/web-requests", "adaptive=false").statusCode());

            slow.release();
            for (var answer : admitted) {
                assertEquals(200, resultOf(answer).statusCode());
            }
            awaitCounts(8, 0);
        }
    }

    private void checkThatNoExemptionReachesTheApplication() throws Exception {
        for (String path : List.of(
                "/upper",
                "/up/../orders",
                "/orders/../up",
                "/orders/%2e%2e/up",
                "/orders/..;/up",
                "//up",
                "/./up",
                "/readyz/",
                "/readyz/more",
                "/sluice/",
                "/sluice/a/b/c/d",
                "/open/../orders",
                "/orders/../open/a")) {
            assertEquals(503, get(path).statusCode(), path);
        }
        for (String path : List.of("/up", "/up/", "/up/no/such/part", "/readyz", "/sluice/a/b", "/sluice/a/b/c")) {
            assertNotEquals("shop", post(path, "").body(), path);
            assertNotEquals(
                    "shop",
                    resultOf(send(request(path).header("Accept", "text/html"))).body(),
                    path);
        }
    }

    @Test
    void eachRequestTakesOnePermitAndTheLimiterIsSwitchedLive() throws Exception {
        try (var app = start(
                "sluice.web.max-wait=1h",
                "management.endpoint.sluice.access=unrestricted",
                "spring.mvc.servlet.path=/mvc",
                "logging.level.org.apache.catalina=off")) {
            assertEquals(1000, tomcatThreads(app));
            assertEquals(900, limiter.config().queueCapacity());
            address += "/mvc";
            Shop shop = app.getBean(Shop.class);

            assertEquals(500, get("/throws").statusCode());
            assertEquals(502, get("/sends-error").statusCode());
            assertEquals("shop", get("/forwards").body());
            awaitCounts(1, 2);

            var later = send("/later");
            eventually(() -> assertEquals(1, shop.later.getNumberOfDependents()));
            shop.later.complete(ResponseEntity.internalServerError().build());
            assertEquals(500, resultOf(later).statusCode());
            awaitCounts(1, 3);

            assertEquals(200, change("max-wait=50ms").statusCode());
            var stream = send("/stream");
            awaitCounts(2, 3);
            assertFalse(stream.isDone());
            shop.stream.complete();
            assertEquals(200, resultOf(stream).statusCode());
            awaitCounts(2, 3);

            checkSwitching(shop);
        }
    }

    private void checkSwitching(Shop shop) throws Exception {
        try (BlockingTask slow = shop.slow) {
            send("/slow");
            slow.awaitStart();
            assertEquals(503, get("/orders").statusCode());
            for (String mode : List.of("false", "observe")) {
                assertEquals(200, json(change("adaptive=" + mode)).get("limit"));
                assertEquals("shop", get("/orders").body());
            }
            assertEquals(400, change("adaptive=true; keep-alive=1s").statusCode());
            assertEquals(400, change("adaptive=maybe").statusCode());
            assertEquals(AdaptiveMode.OBSERVE, limiter.config().adaptive());
            assertEquals(1, json(change("adaptive=true")).get("limit"));
            assertEquals(503, get("/orders").statusCode());
        }
    }

    @Test
    void withAManagementPortOnlyTheProbesAreExemptOnTheMainOne() throws Exception {
        try (var app = start("management.server.port=0", "management.server.address=127.0.0.1");
                BlockingTask slow = app.getBean(Shop.class).slow) {
            send("/slow");
            slow.awaitStart();
            assertEquals(503, get("/actuator/health").statusCode());
            assertEquals(200, get("/livez").statusCode());
            address = "http://127.0.0.1:" + app.getEnvironment().getProperty("local.management.port");
            assertEquals(200, get("/actuator/health").statusCode());
        }
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void onVirtualThreadsOnlyTimeBoundsTheWait() throws Exception {
        try (var app = start("spring.threads.virtual.enabled=true", "sluice.web.max-wait=50ms");
                BlockingTask slow = app.getBean(Shop.class).slow) {
            assertEquals(PoolConfig.UNBOUNDED, limiter.config().queueCapacity());
            send("/slow");
            slow.awaitStart();
            assertEquals(503, get("/orders").statusCode());
            assertEquals(200, get("/actuator/health").statusCode());
        }
    }

    @ParameterizedTest
    @CsvSource({"adaptive,maybe", "max-wait,500", "max-wait,0s", "max-threads,0", "excluded-paths,open/**"})
    void aBadValueNamesItsProperty(String key, String value) {
        var environment = new StandardEnvironment();
        environment.getPropertySources().addFirst(new MapPropertySource("test", Map.of("sluice.web." + key, value)));
        var error = assertThrows(InvalidConfigurationPropertyValueException.class, () -> {
            WebProperties.settings(environment);
            WebProperties.excludedPaths(environment);
        });
        assertEquals("sluice.web." + key, error.getName());
    }

    private ConfigurableApplicationContext start(String... properties) {
        var app = new SpringApplicationBuilder(Shop.class)
                .properties(
                        "sluice.web.adaptive=true",
                        "sluice.web.max-threads=1",
                        "management.endpoints.web.exposure.include=health,sluice",
                        "management.endpoint.health.probes.enabled=true",
                        "management.endpoint.health.probes.add-additional-paths=true")
                .properties(properties)
                .run();
        address = "http://127.0.0.1:" + app.getEnvironment().getProperty("local.server.port");
        limiter = app.getBean(Limiter.class);
        return app;
    }

    /** By reflection, since the types on the way are in other packages in each Boot. */
    private static int tomcatThreads(ConfigurableApplicationContext app) {
        Tomcat tomcat = (Tomcat) new BeanWrapperImpl(app).getPropertyValue("webServer.tomcat");
        return ((AbstractProtocol<?>) tomcat.getConnector().getProtocolHandler()).getMaxThreads();
    }

    /** A client may have its answer before the permit is released. */
    private void awaitCounts(long completed, long failed) {
        eventually(() -> {
            PoolStats stats = limiter.stats();
            assertTrue(
                    stats.active() == 0 && stats.completed() == completed && stats.failed() == failed, stats::toString);
        });
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofMinutes(1))
                .untilAsserted(assertion);
    }

    private HttpResponse<String> get(String path) throws Exception {
        return resultOf(send(path));
    }

    private HttpResponse<String> change(String settings) throws Exception {
        return post("/actuator/sluice/web-requests", settings);
    }

    private HttpResponse<String> post(String path, String settings) throws Exception {
        return resultOf(send(request(path)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString("{\"settings\": \"" + settings + "\"}"))));
    }

    private CompletableFuture<HttpResponse<String>> send(String path) {
        return send(request(path));
    }

    private CompletableFuture<HttpResponse<String>> send(HttpRequest.Builder request) {
        return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(address + path));
    }

    private static Map<String, Object> json(HttpResponse<String> response) {
        return JsonParserFactory.getJsonParser().parseMap(response.body());
    }
}

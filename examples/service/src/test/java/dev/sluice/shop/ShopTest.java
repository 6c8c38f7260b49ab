package dev.sluice.shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.ManualClock;
import dev.sluice.api.Limiter;
import io.micrometer.core.instrument.MeterRegistry;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;

@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT)
@ExtendWith(OutputCaptureExtension.class)
class ShopTest {

    @TestConfiguration
    static class OnManualClock {
        @Bean
        @Primary
        ManualClock manualClock() {
            return new ManualClock(Instant.parse("2030-01-01T09:00:00Z"));
        }
    }

    @Autowired
    ManualClock clock;

    @Autowired
    MeterRegistry meters;

    @Autowired
    @Qualifier("partner")
    Limiter partner;

    @Value("${local.server.port}")
    int port;

    @Test
    void eachMidnightReportsThatDaysOrders(CapturedOutput log) throws Exception {
        post("/orders?cents=250");
        post("/orders?cents=100");

        clock.advance(Duration.ofDays(7));

        assertTrue(log.getOut().contains("Took 350 cents since 2030-01-01T00:00:00Z"));
        assertTrue(log.getOut().contains("Took 0 cents since 2030-01-07T00:00:00Z"));
        assertTrue(log.getOut()
                .lines()
                .anyMatch(line -> line.matches(".*\\[request-\\d+].* app-\\d+].*Sent the receipt.*")));
        assertEquals(
                9,
                meters.get("executor.completed")
                        .tag("name", "app/db")
                        .functionCounter()
                        .count());
    }

    @Test
    void orderThatFindsThePartnerBusyGets503() throws Exception {
        partner.reconfigure(Map.of("capacity", 1));
        Limiter.Permit busy = partner.acquire();
        try {
            assertEquals(503, post("/orders?cents=100"));
        } finally {
            busy.release();
            assertEquals(200, post("/actuator/sluice"));
        }
        assertEquals("65536", partner.settings().get("capacity"));
    }

    private int post(String path) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .POST(HttpRequest.BodyPublishers.noBody())
                .build();
        return HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.discarding())
                .statusCode();
    }
}

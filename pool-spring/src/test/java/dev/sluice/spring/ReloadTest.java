package dev.sluice.spring;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.sluice.Sluice;
import dev.sluice.api.Lane;
import dev.sluice.api.Limiter;
import dev.sluice.api.Monitored;
import dev.sluice.api.RejectHandler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;

class ReloadTest {

    private static final String AT_START = """
            sluice.pools.app.threads=4
            sluice.pools.app.queue-capacity=10
            sluice.pools.app.lanes.db.threads=2
            sluice.pools.app.keyed.accounts.capacity=100
            sluice.limiters.partner.max-wait=1s
            """;

    @TempDir
    Path folder;

    private void write(String properties) throws IOException {
        Files.writeString(folder.resolve("application.properties"), properties);
    }

    private ConfigurableApplicationContext start(String... defaults) throws IOException {
        write(AT_START);
        return Apps.small()
                .properties(defaults)
                .run("--spring.config.additional-location=" + folder.toUri(), "--sluice.limiters.partner.threads=9");
    }

    private static Map<String, Map<String, String>> settingsIn(ConfigurableApplicationContext app) {
        return Map.copyOf(Maps.transformValues(app.getBeansOfType(Monitored.class), Monitored::settings));
    }

    @Test
    void editedFileIsAppliedAndADeletedKeyReturnsToItsDefault() throws IOException {
        try (var app = start("sluice.pools.app.threads=1")) {
            PoolReloader reloader = app.getBean(PoolReloader.class);
            assertEquals(Map.of(), reloader.reload());
            write("""
                    sluice.pools.app.threads=6
                    sluice.pools.app.keyed.accounts.capacity=${accounts}
                    sluice.limiters.partner.threads=1
                    accounts=50
                    """);

            assertEquals(
                    Map.of(
                            "app", Map.of("core-threads", "6", "max-threads", "6", "queue-capacity", "65536"),
                            "app/db", Map.of("threads", "all"),
                            "app/accounts", Map.of("capacity", "50"),
                            "partner", Map.of("max-wait", "none")),
                    reloader.reload());
            assertEquals(6, app.getBean("db", Lane.class).stats().limit());
            assertEquals(9, app.getBean(Limiter.class).stats().limit(), "the command line still outranks the file");
        }
    }

    @Test
    void changeToTheEnvironmentIsAppliedAndAHandlerFromCodeStays() throws IOException {
        try (var app = start()) {
            RejectHandler own = rejection -> {};
            Lane db = app.getBean("db", Lane.class);
            db.reconfigure(settings -> settings.onReject(own).queueCapacity(1));
            app.getEnvironment()
                    .getPropertySources()
                    .addFirst(new MapPropertySource("service", Map.of("sluice.pools.app.lanes.db.threads", 3)));

            assertEquals(
                    Map.of("app/db", Map.of("threads", "3", "queue-capacity", "65536")),
                    app.getBean(PoolReloader.class).reload());
            assertSame(own, db.config().rejectHandler());
        }
    }

    @Test
    void badPropertyIsNamedAndNothingChanges() throws IOException {
        Map<String, String> reasons = ImmutableMap.<String, String>builder()
                .put("limiters.partner.capacity=0", "at least 1")
                .put("pools.app.core-threads=9", "must not exceed")
                .put("pools.app.lanes.db.thraeds=1", "Did you mean threads?")
                .put("pools.app.scheduled=true", "It was false at start-up")
                .put("pools.app.spinning=false", "restart")
                .put("pools.app.total-lane-capacity=5", "restart")
                .put("pools.app.keyed.accounts.capacity-per-key=5", "restart")
                .put("pools.app.lanes.mail=", "a new lane")
                .put("task-executor=app", "It was not set at start-up")
                .put("web.adaptive=true", "restart")
                .put("pool.app.threads=1", "no such property")
                .buildOrThrow();
        try (var app = start()) {
            var before = settingsIn(app);
            for (var bad : reasons.entrySet()) {
                write(AT_START.replace("threads=4", "threads=5") + "sluice." + bad.getKey());

                var error = assertThrows(
                        InvalidConfigurationPropertyValueException.class,
                        app.getBean(PoolReloader.class)::reload,
                        bad::getKey);
                assertEquals("sluice." + bad.getKey().split("=", -1)[0], error.getName());
                assertTrue(error.getReason().contains(bad.getValue()), error::getReason);
                assertEquals(before, settingsIn(app));
            }
            assertEquals(
                    1,
                    Sluice.pools().stream()
                            .filter(pool -> pool.name().equals("app"))
                            .count());
        }
    }

    @Test
    void fileThatCannotBeReadChangesNothingAndIsNotQuoted() throws IOException {
        try (var app = start("logging.level.dev.sluice.spring=off")) {
            var before = settingsIn(app);
            Files.writeString(folder.resolve("application.yaml"), "password: \"secret");

            var error = assertThrows(IllegalStateException.class, app.getBean(PoolReloader.class)::reload);
            assertFalse(error.getMessage().contains("secret"));
            assertEquals(before, settingsIn(app));
        }
    }

    @Test
    void childContextReloadsItsOwnLaneOfItsParentsPool() {
        try (var parent = Apps.start("sluice.pools.app.threads=4");
                var child = Apps.small().parent(parent).run("--sluice.pools.app.lanes.mail.threads=1")) {
            child.getBean("mail", Lane.class).reconfigure(Map.of("threads", 2));

            assertEquals(
                    Map.of("app/mail", Map.of("threads", "1")),
                    child.getBean(PoolReloader.class).reload());
        }
    }

    @Test
    void changeOfProfileNeedsARestart() throws IOException {
        try (var app = start()) {
            write(AT_START + "spring.profiles.active=busy");

            var error = assertThrows(
                    InvalidConfigurationPropertyValueException.class, app.getBean(PoolReloader.class)::reload);
            assertEquals("spring.profiles.active", error.getName());
        }
    }
}

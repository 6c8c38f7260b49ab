package dev.sluice.benchmarks.kafka;

import static java.util.Objects.requireNonNull;

import io.smallrye.reactive.messaging.annotations.Blocking;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.jboss.weld.environment.se.Weld;
import org.jspecify.annotations.Nullable;

/** SmallRye Reactive Messaging, with {@code ordered=key} and throttled commits. */
final class SmallRyeConsumer {

    /** The container makes the listener, so the handler cannot be passed to it. */
    private static volatile @Nullable Handler handler;

    private SmallRyeConsumer() {}

    @Singleton
    public static class Listener {
        @Incoming("records")
        @Blocking(value = "handlers", ordered = false)
        public void consume(byte[] value) {
            requireNonNull(handler).handle(value);
        }
    }

    static AutoCloseable start(Setup setup) {
        handler = setup.handler();
        Map<String, Object> channel = new HashMap<>(setup.clientProperties());
        channel.put("connector", "smallrye-kafka");
        channel.put("topic", setup.topic());
        channel.put("commit-strategy", "throttled");
        channel.put("auto.commit.interval.ms", setup.commitInterval().toMillis());
        channel.put("ordered", "key");
        channel.put("ordered.max-concurrency", setup.settings().get("groups", setup.pollRecords()));
        channel.put("max-queue-size-factor", setup.settings().get("queue", 2));
        // With its default of a second, a poll of paused partitions would delay their resuming.
        channel.put("poll-timeout", 5);
        // These cost time for each record, or at the warm-up's close, and no other contender has them.
        List.of("tracing-enabled", "cloud-events", "health-enabled", "graceful-shutdown")
                .forEach(feature -> channel.put(feature, false));
        channel.forEach((name, value) -> System.setProperty("mp.messaging.incoming.records." + name, value.toString()));
        System.setProperty("smallrye.messaging.worker.handlers.max-concurrency", String.valueOf(setup.threads()));
        return new Weld().addBeanClass(Listener.class).skipShutdownHook().initialize();
    }
}

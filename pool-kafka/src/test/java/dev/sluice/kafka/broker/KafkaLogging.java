package dev.sluice.kafka.broker;

import java.util.logging.Level;
import java.util.logging.Logger;

/** Kafka's clients log all of their settings, and each connection that fails while the broker is away. */
final class KafkaLogging {

    /** Held here, since a logger that is collected forgets its level. */
    private static final Logger KAFKA = Logger.getLogger("org.apache.kafka");

    private KafkaLogging() {}

    static void keepQuiet() {
        KAFKA.setLevel(Level.SEVERE);
    }
}

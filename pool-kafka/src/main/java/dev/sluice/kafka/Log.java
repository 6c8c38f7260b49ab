package dev.sluice.kafka;

import java.lang.System.Logger.Level;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The log of one consumer. */
record Log(String consumerName) {

    private static final System.Logger LOGGER = System.getLogger("dev.sluice.kafka");

    /** {@code message} follows the consumer's name. */
    void log(Level level, Supplier<String> message, @Nullable Throwable cause) {
        LOGGER.log(level, () -> "Consumer \"" + consumerName + "\" " + message.get(), cause);
    }
}

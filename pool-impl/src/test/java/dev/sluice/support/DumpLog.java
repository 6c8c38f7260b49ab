package dev.sluice.support;

import static dev.sluice.support.Fixture.PATIENCE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/** Turns the logger of dumps on until closed, and collects what it says of one pool. */
public final class DumpLog extends Handler implements AutoCloseable {

    private final Logger logger = Logger.getLogger("dev.sluice.dump");
    private final Level level = logger.getLevel();
    private final BlockingQueue<String> messages = new LinkedBlockingQueue<>();
    private final String start;
    private final Runnable afterEach;

    public DumpLog(String poolName, Runnable afterEach) {
        start = "Pool \"" + poolName;
        this.afterEach = afterEach;
        logger.setUseParentHandlers(false);
        logger.addHandler(this);
        logger.setLevel(Level.WARNING);
    }

    /** Waits for the next message. */
    public String next() throws InterruptedException {
        String message = messages.poll(PATIENCE.toSeconds(), SECONDS);
        assertNotNull(message, "nothing was logged");
        return message;
    }

    public boolean isEmpty() {
        return messages.isEmpty();
    }

    @Override
    public void publish(LogRecord entry) {
        String message = new SimpleFormatter().formatMessage(entry);
        if (message.startsWith(start)) {
            messages.add(message);
            afterEach.run();
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        logger.setLevel(level);
        logger.removeHandler(this);
        logger.setUseParentHandlers(true);
    }
}

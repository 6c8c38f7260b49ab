package dev.sluice.support;

import static dev.sluice.support.Fixture.PATIENCE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Predicate;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/** Turns a logger on, keeps it off the console, and collects what one test's threads write to it. */
public final class CapturedLog extends Handler {

    private final BlockingQueue<String> messages = new LinkedBlockingQueue<>();
    private final Logger logger;
    private final Level levelBefore;
    private final boolean usedParentHandlers;
    private final Predicate<Thread> ofThisTest;
    private final Runnable afterEach;

    CapturedLog(String loggerName, Predicate<Thread> ofThisTest, Runnable afterEach) {
        this.ofThisTest = ofThisTest;
        this.afterEach = afterEach;
        logger = Logger.getLogger(loggerName);
        levelBefore = logger.getLevel();
        usedParentHandlers = logger.getUseParentHandlers();
        logger.setUseParentHandlers(false);
        logger.addHandler(this);
        logger.setLevel(Level.INFO);
    }

    /** The messages so far, except those that {@link #next} has taken. */
    public List<String> messages() {
        return List.copyOf(messages);
    }

    /** Waits for the next message, and takes it. */
    public String next() throws InterruptedException {
        String message = messages.poll(PATIENCE.toSeconds(), SECONDS);
        assertNotNull(message, "nothing was logged");
        return message;
    }

    @Override
    public void publish(LogRecord entry) {
        if (ofThisTest.test(Thread.currentThread())) {
            messages.add(new SimpleFormatter().formatMessage(entry));
            afterEach.run();
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        logger.setLevel(levelBefore);
        logger.removeHandler(this);
        logger.setUseParentHandlers(usedParentHandlers);
    }
}

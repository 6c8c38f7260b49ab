package dev.sluice.spring;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/** What Sluice writes to an application's log. As an initializer, it is attached after Boot has set up logging. */
final class CapturedLog extends AppenderBase<ILoggingEvent>
        implements ApplicationContextInitializer<ConfigurableApplicationContext> {

    final List<String> lines = new CopyOnWriteArrayList<>();

    @Override
    public void initialize(ConfigurableApplicationContext application) {
        Logger logger = (Logger) LoggerFactory.getLogger("dev.sluice.spring");
        logger.detachAndStopAllAppenders();
        logger.setLevel(Level.INFO);
        logger.setAdditive(false);
        logger.addAppender(this);
        start();
    }

    @Override
    protected void append(ILoggingEvent event) {
        lines.add(event.getLevel() + " " + event.getFormattedMessage());
    }

    boolean has(String start) {
        return lines.stream().anyMatch(line -> line.startsWith(start));
    }
}

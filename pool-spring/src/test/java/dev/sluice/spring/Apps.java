package dev.sluice.spring;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.Future;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.context.PropertyPlaceholderAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskSchedulingAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Configuration;

/** Applications with only the auto-configuration that concerns executors, which start quickly. */
final class Apps {

    @Configuration(proxyBeanMethods = false)
    @ImportAutoConfiguration({
        PropertyPlaceholderAutoConfiguration.class,
        SluiceAutoConfiguration.class,
        TaskExecutionAutoConfiguration.class,
        TaskSchedulingAutoConfiguration.class
    })
    static class Small {}

    private Apps() {}

    static SpringApplicationBuilder small(Class<?>... beans) {
        return new SpringApplicationBuilder(Small.class).sources(beans).web(WebApplicationType.NONE);
    }

    static ConfigurableApplicationContext start(String... properties) {
        return small().properties(properties).run();
    }

    static <T> T resultOf(Future<T> future) throws Exception {
        return future.get(60, SECONDS);
    }

    static String threadName() {
        return Thread.currentThread().getName();
    }
}

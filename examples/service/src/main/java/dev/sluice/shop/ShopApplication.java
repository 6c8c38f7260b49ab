package dev.sluice.shop;

import dev.sluice.api.TaskDecorator;
import dev.sluice.metrics.TaskContext;
import java.time.Clock;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;

/** Starts the shop. Its pools, lanes and limiter are declared in {@code application.yaml}. */
@SpringBootApplication
@EnableAsync
@EnableScheduling
public class ShopApplication {

    /** Runs until the process is stopped. */
    public static void main(String[] args) {
        SpringApplication.run(ShopApplication.class, args);
    }

    @Bean
    TaskDecorator carryLogContext() {
        return TaskContext.mdc();
    }

    @Bean
    Clock clock() {
        return Clock.systemUTC();
    }
}

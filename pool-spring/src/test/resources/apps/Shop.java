package shop;

import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import java.util.concurrent.CompletableFuture;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Service;

/** The application that ChildApplicationTest compiles and runs. */
@SpringBootApplication
@EnableAsync
@EnableScheduling
public class Shop {

    static final CompletableFuture<String> JOB = new CompletableFuture<>();

    @Service
    public static class Work {
        @Async("reports")
        public CompletableFuture<String> report() {
            return CompletableFuture.completedFuture(Thread.currentThread().getName());
        }

        @Async
        public CompletableFuture<String> plain() {
            return CompletableFuture.completedFuture(Thread.currentThread().getName());
        }

        @Scheduled(initialDelay = 1)
        public void job() {
            JOB.complete(Thread.currentThread().getName());
        }
    }

    @Bean
    Pool own() {
        return Sluice.single("own");
    }

    public static void main(String[] args) {
        try (var application = SpringApplication.run(Shop.class, args)) {
            Work work = application.getBean(Work.class);
            System.out.println("ran on " + work.report().join() + ", " + work.plain().join() + " and " + JOB.join());
        }
    }
}

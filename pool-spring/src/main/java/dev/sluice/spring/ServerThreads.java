package dev.sluice.spring;

import dev.sluice.api.Growth;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolConfig;
import java.util.Map;
import java.util.Optional;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.util.ClassUtils;

/**
 * How many requests the web server has threads for.
 *
 * @param capacity how many may run or wait in the limiter, each on one of the server's threads
 * @param withoutLimiter how many would run at once if the application had no limiter
 */
record ServerThreads(int capacity, int withoutLimiter) {

    private static final String MAX = "server.tomcat.threads.max";
    private static final String RAISED_SOURCE = "sluiceServerThreads";
    private static final int DEFAULT_MAX = 200;
    private static final int RAISED_MAX = 1000;
    private static final int FIRST_JAVA_WITH_VIRTUAL_THREADS = 21;

    /**
     * With the default, a pause of a fifth of a second at a thousand requests a second would fill the limiter. Tomcat
     * starts threads only as it needs them. This sets a property, since Tomcat's factory is in another package in each
     * Boot.
     */
    static void raiseDefault(ConfigurableEnvironment environment) {
        if (ClassUtils.isPresent("org.apache.catalina.startup.Tomcat", null)
                && !areVirtual(environment)
                && !Binder.get(environment).bind(MAX, Integer.class).isBound()) {
            environment.getPropertySources().addLast(new MapPropertySource(RAISED_SOURCE, Map.of(MAX, RAISED_MAX)));
        }
    }

    static ServerThreads in(ConfigurableEnvironment environment, BeanFactory beans) {
        Optional<String> pool = BootExecutors.beanNamedBy(environment, Declarations.TOMCAT_EXECUTOR);
        if (pool.isPresent()) {
            PoolConfig config = beans.getBean(pool.get(), Pool.class).config();
            int threads =
                    config.growth() == Growth.THREADS_FIRST ? config.maxThreads() : Math.max(1, config.coreThreads());
            return new ServerThreads(lessReserve(threads), threads);
        }
        if (areVirtual(environment)) {
            return new ServerThreads(PoolConfig.UNBOUNDED, PoolConfig.UNBOUNDED);
        }
        int max = Binder.get(environment)
                .bind(MAX, Integer.class)
                .map(threads -> threads > 0 ? threads : DEFAULT_MAX) // As Boot reads it.
                .orElseGet(() -> DEFAULT_MAX);
        boolean raised = environment.getPropertySources().contains(RAISED_SOURCE);
        return new ServerThreads(lessReserve(max), raised ? DEFAULT_MAX : max);
    }

    /** Without threads to spare, excess requests and health checks would queue in the server, and never get here. */
    private static int lessReserve(int threads) {
        return Math.max(1, threads - Math.max(2, threads / 10));
    }

    /** The rule of Boot's {@code Threading}, which is in another package in each Boot. */
    private static boolean areVirtual(ConfigurableEnvironment environment) {
        return environment.getProperty("spring.threads.virtual.enabled", Boolean.class, false)
                && Runtime.version().feature() >= FIRST_JAVA_WITH_VIRTUAL_THREADS;
    }
}

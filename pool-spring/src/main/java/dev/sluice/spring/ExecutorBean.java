package dev.sluice.spring;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.SluiceExecutor;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Lane;
import dev.sluice.api.Monitored;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import org.springframework.aop.framework.AopProxyUtils;

/** A bean that is a pool, a {@code SluiceExecutor}, a lane or a keyed executor, which have no type in common. */
record ExecutorBean(String name, Object instance) {

    ExecutorBean {
        instance = requireNonNullElse(AopProxyUtils.getSingletonTarget(instance), instance);
    }

    static boolean isSluiceExecutor(Class<?> type) {
        return SluiceExecutor.class.isAssignableFrom(type)
                || Lane.class.isAssignableFrom(type)
                || KeyedExecutor.class.isAssignableFrom(type);
    }

    /** A {@code Pool}, unless this is a lane or a keyed executor. */
    Monitored monitored() {
        return instance instanceof SluiceExecutor executor ? executor.asPool() : (Monitored) instance;
    }

    void shutdown() {
        if (instance instanceof KeyedExecutor<?> keyed) {
            keyed.shutdown();
        } else {
            ((ExecutorService) instance).shutdown();
        }
    }

    List<Runnable> shutdownNow() {
        return instance instanceof KeyedExecutor<?> keyed
                ? keyed.shutdownNow()
                : ((ExecutorService) instance).shutdownNow();
    }

    /** An interrupt ends the wait, and the flag is kept. */
    boolean awaitTermination(Duration limit) {
        long nanos = TimeUnit.NANOSECONDS.convert(limit);
        try {
            return instance instanceof KeyedExecutor<?> keyed
                    ? keyed.awaitTermination(nanos, TimeUnit.NANOSECONDS)
                    : ((ExecutorService) instance).awaitTermination(nanos, TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}

package dev.sluice.metrics;

import com.google.common.reflect.Reflection;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolListener;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** A real pool, and a record of what was asked of it. */
final class SpiedPool {

    final List<PoolListener> listeners = new CopyOnWriteArrayList<>();
    final AtomicInteger statsCalls = new AtomicInteger();
    final Pool pool;

    SpiedPool(Pool real) {
        pool = Reflection.newProxy(Pool.class, (proxy, method, arguments) -> {
            switch (method.getName()) {
                case "addListener" -> listeners.add((PoolListener) arguments[0]);
                case "removeListener" -> listeners.remove((PoolListener) arguments[0]);
                case "stats" -> statsCalls.incrementAndGet();
                default -> {}
            }
            return method.invoke(real, arguments);
        });
    }
}

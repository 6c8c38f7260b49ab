package dev.sluice.dropin;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.SluiceExecutor;
import dev.sluice.support.RecordingThreads;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor.AbortPolicy;
import java.util.concurrent.ThreadPoolExecutor.DiscardPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The four constructors. They are found by reflection, so one that the JDK adds is tested too. */
class ConstructorContractTest extends Contract {

    private final BlockingQueue<Runnable> queue = new LinkedBlockingQueue<>();
    private final RecordingThreads threads = new RecordingThreads();
    private final RejectedExecutionHandler handler = new DiscardPolicy();

    static List<Constructor<?>> constructors() throws NoSuchMethodException {
        List<Constructor<?>> both = new ArrayList<>();
        for (Constructor<?> jdk : ThreadPoolExecutor.class.getConstructors()) {
            both.add(jdk);
            both.add(SluiceExecutor.class.getConstructor(jdk.getParameterTypes()));
        }
        return both;
    }

    @ParameterizedTest
    @MethodSource("constructors")
    void keepsItsArgumentsAndDefaultsTheRest(Constructor<?> constructor) throws Throwable {
        List<Object> arguments = arguments(constructor, 2, 5, 7);
        ThreadPoolExecutor pool = construct(constructor, arguments);

        assertEquals(2, pool.getCorePoolSize());
        assertEquals(5, pool.getMaximumPoolSize());
        assertEquals(7_000, pool.getKeepAliveTime(MILLISECONDS));
        assertSame(queue, pool.getQueue());
        assertFalse(pool.allowsCoreThreadTimeOut());
        assertEquals(0, pool.getLargestPoolSize());
        if (arguments.contains(handler)) {
            assertSame(handler, pool.getRejectedExecutionHandler());
        } else {
            assertEquals(AbortPolicy.class, pool.getRejectedExecutionHandler().getClass());
        }
        Thread worker = hold(pool).thread();
        if (arguments.contains(threads)) {
            assertSame(threads, pool.getThreadFactory());
            assertEquals(List.of(worker), threads.threads);
        } else {
            assertTrue(worker.getName().matches("pool-\\d+-thread-1"), worker.getName());
            assertFalse(worker.isDaemon());
            assertEquals(Thread.NORM_PRIORITY, worker.getPriority());
        }
    }

    @ParameterizedTest
    @MethodSource("constructors")
    void rejectsBadNumbers(Constructor<?> constructor) {
        for (List<Object> bad : List.of(
                arguments(constructor, -1, 1, 1),
                arguments(constructor, 0, 0, 1),
                arguments(constructor, 0, -1, 1),
                arguments(constructor, 2, 1, 1),
                arguments(constructor, 1, 1, -1))) {
            assertThrows(IllegalArgumentException.class, () -> construct(constructor, bad), bad::toString);
        }
    }

    @ParameterizedTest
    @MethodSource("constructors")
    void rejectsEachNull(Constructor<?> constructor) {
        for (int i = 3; i < constructor.getParameterCount(); i++) {
            List<Object> bad = arguments(constructor, 1, 1, 1);
            bad.set(i, null);
            assertThrows(NullPointerException.class, () -> construct(constructor, bad), bad::toString);
        }
    }

    @ParameterizedTest
    @MethodSource("constructors")
    void acceptsTheExtremes(Constructor<?> constructor) throws Throwable {
        for (List<Object> extreme : List.of(
                arguments(constructor, 0, 1, 0),
                arguments(constructor, 0, Integer.MAX_VALUE, Long.MAX_VALUE),
                arguments(constructor, 1, Integer.MAX_VALUE, 0))) {
            ThreadPoolExecutor pool = construct(constructor, extreme);
            assertEquals(extreme.get(1), pool.getMaximumPoolSize());
            assertEquals(SECONDS.toNanos((Long) extreme.get(2)), pool.getKeepAliveTime(NANOSECONDS));
            assertEquals("ran", pool.submit(() -> "ran").get());
            finish(pool);
        }
    }

    private List<Object> arguments(Constructor<?> constructor, int core, int max, long seconds) {
        List<Object> arguments = new ArrayList<>(List.of(core, max, seconds, SECONDS, queue));
        Class<?>[] types = constructor.getParameterTypes();
        for (int i = arguments.size(); i < types.length; i++) {
            arguments.add(types[i] == ThreadFactory.class ? threads : handler);
        }
        return arguments;
    }

    private ThreadPoolExecutor construct(Constructor<?> constructor, List<Object> arguments) throws Throwable {
        try {
            return fixture.manage((ThreadPoolExecutor) constructor.newInstance(arguments.toArray()));
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}

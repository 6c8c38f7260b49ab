package dev.sluice.virtual;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.sluice.Sluice;
import dev.sluice.api.Pool;
import dev.sluice.api.RejectHandler;
import dev.sluice.internal.util.Platform;
import dev.sluice.support.Fixture;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.extension.RegisterExtension;

@EnabledForJreRange(minVersion = 21)
class VirtualThreadsTest {

    @RegisterExtension
    final Fixture fixture = new Fixture();

    @Test
    void virtualThreadsSubmitAndBlockSomeInsideSynchronized() throws Exception {
        ExecutorService virtual = fixture.manage((ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null));
        Pool pool =
                fixture.build(Sluice.builder("p").threads(2).queueCapacity(2).onReject(RejectHandler.block()));
        Callable<Integer> plain = () -> pool.submit(() -> 1).get();
        Callable<Integer> holdingAMonitor = () -> {
            Object monitor = new Object();
            synchronized (monitor) {
                return plain.call();
            }
        };

        int sum = 0;
        for (Future<Integer> result : virtual.invokeAll(IntStream.range(0, 5_000)
                .mapToObj(i -> i % 3 == 0 ? holdingAMonitor : plain)
                .toList())) {
            sum += result.get();
        }

        assertEquals(5_000, sum);
        assertFalse(virtual.submit(Platform.system()::canSpin).get());
    }
}

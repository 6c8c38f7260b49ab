package dev.sluice.api.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sluice.api.PoolDump;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DumpTextTest {

    @Test
    void aWaitInsideThePoolShowsAsTheMethodThatWasCalled() {
        assertEquals(
                List.of("dev.sluice.internal.c.Future", "shop.Order", "dev.sluice.internal.d.Wrapper", "shop.Job"),
                classesShown(
                        "jdk.internal.misc.Unsafe",
                        "java.util.concurrent.locks.LockSupport",
                        "dev.sluice.internal.a.Parker",
                        "dev.sluice.internal.b.Waiter",
                        "dev.sluice.internal.c.Future",
                        "shop.Order",
                        "dev.sluice.internal.d.Wrapper",
                        "shop.Job"));
    }

    @Test
    void anyOtherWaitLosesOnlyTheParking() {
        assertEquals(
                List.of("java.util.concurrent.CountDownLatch", "shop.Job"),
                classesShown("jdk.internal.misc.Unsafe", "java.util.concurrent.CountDownLatch", "shop.Job"));
    }

    private static List<String> classesShown(String... classes) {
        List<StackTraceElement> stack = Stream.of(classes)
                .map(name -> new StackTraceElement(name, "call", null, -1))
                .toList();
        PoolDump.Busy busy = new PoolDumpImpl.BusyImpl(
                List.of("p-1"), Map.of(), Thread.State.WAITING, stack, null, null, List.of(), Duration.ZERO);
        PoolStats stats = new PoolStatsImpl(
                PoolState.RUNNING,
                1,
                1,
                1,
                1,
                "",
                1,
                0,
                0,
                0,
                0,
                1,
                0,
                0,
                Duration.ZERO,
                Duration.ZERO,
                Map.of(),
                Map.of());
        return new PoolDumpImpl(
                        "p",
                        false,
                        new PoolConfigBuilder().build(),
                        stats,
                        Map.of(),
                        Map.of(),
                        Map.of(),
                        List.of(busy),
                        List.of())
                .toString()
                .lines()
                .filter(line -> line.startsWith("    at "))
                .map(line -> line.substring("    at ".length(), line.indexOf(".call")))
                .toList();
    }
}

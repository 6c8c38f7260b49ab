package dev.sluice.dropin;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sluice.support.RecordingThreads;
import java.util.List;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor.CallerRunsPolicy;

/** The setters, their getters and their exceptions. */
class SettingsContractTest extends Contract {

    @On
    void sizesAreReadBack(Subject subject) {
        ThreadPoolExecutor pool = pool(subject, 2, 2);
        pool.setMaximumPoolSize(9);
        pool.setCorePoolSize(0);

        assertEquals(9, pool.getMaximumPoolSize());
        assertEquals(0, pool.getCorePoolSize());
        assertEquals(0, pool.getPoolSize());
    }

    @On
    void aBadSizeThrowsAndChangesNothing(Subject subject) {
        ThreadPoolExecutor pool = pool(subject, 2, 2);
        for (int core : new int[] {-1, 3}) {
            assertThrows(IllegalArgumentException.class, () -> pool.setCorePoolSize(core));
        }
        for (int max : new int[] {-1, 0, 1}) {
            assertThrows(IllegalArgumentException.class, () -> pool.setMaximumPoolSize(max));
        }

        assertEquals(2, pool.getCorePoolSize());
        assertEquals(2, pool.getMaximumPoolSize());
    }

    @On
    void keepAliveIsTruncatedToTheUnitAskedForAndSaturates(Subject subject) {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        pool.setKeepAliveTime(2_999, MILLISECONDS);
        assertEquals(2, pool.getKeepAliveTime(SECONDS));
        assertEquals(2_999_000_000L, pool.getKeepAliveTime(NANOSECONDS));

        pool.setKeepAliveTime(Long.MAX_VALUE, HOURS);
        assertEquals(Long.MAX_VALUE, pool.getKeepAliveTime(NANOSECONDS));
        assertThrows(IllegalArgumentException.class, () -> pool.setKeepAliveTime(-1, NANOSECONDS));
        assertEquals(Long.MAX_VALUE, pool.getKeepAliveTime(NANOSECONDS));
    }

    @On
    void coreTimeOutAndAZeroKeepAliveExcludeEachOther(Subject subject) {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        pool.allowCoreThreadTimeOut(true);
        assertTrue(pool.allowsCoreThreadTimeOut());
        assertThrows(IllegalArgumentException.class, () -> pool.setKeepAliveTime(0, SECONDS));
        assertEquals(1, pool.getKeepAliveTime(HOURS));

        pool.allowCoreThreadTimeOut(false);
        pool.setKeepAliveTime(0, SECONDS);
        assertThrows(IllegalArgumentException.class, () -> pool.allowCoreThreadTimeOut(true));
        assertFalse(pool.allowsCoreThreadTimeOut());
    }

    @On
    void aNewFactoryMakesTheLaterThreads(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 2, 2);
        hold(pool);
        RecordingThreads threads = new RecordingThreads();
        pool.setThreadFactory(threads);
        assertThrows(NullPointerException.class, () -> pool.setThreadFactory(null));

        assertSame(threads, pool.getThreadFactory());
        assertEquals(List.of(hold(pool).thread()), threads.threads);
    }

    @On
    void theHandlerIsReadBack(Subject subject) {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        for (RejectedExecutionHandler handler :
                List.<RejectedExecutionHandler>of(new CallerRunsPolicy(), (task, executor) -> {})) {
            pool.setRejectedExecutionHandler(handler);
            assertThrows(NullPointerException.class, () -> pool.setRejectedExecutionHandler(null));
            assertSame(handler, pool.getRejectedExecutionHandler());
        }
    }

    @On
    void settersStillWorkAfterTermination(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 1, 1);
        finish(pool);
        pool.setMaximumPoolSize(3);
        pool.setCorePoolSize(2);

        assertEquals(2, pool.getCorePoolSize());
        assertEquals(0, pool.prestartAllCoreThreads());
        assertTrue(pool.isTerminated());
    }

    @On
    void noSetterInterruptsARunningTask(Subject subject) throws Exception {
        ThreadPoolExecutor pool = pool(subject, 2, 2);
        List<Job> running = List.of(hold(pool), hold(pool));
        pool.setCorePoolSize(0);
        pool.setMaximumPoolSize(1);
        pool.setKeepAliveTime(1, NANOSECONDS);
        pool.allowCoreThreadTimeOut(true);

        for (Job job : running) {
            assertFalse(job.release().awaitFinish().wasInterrupted());
        }
    }
}

package dev.sluice.benchmarks;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import dev.sluice.SluiceQueue;
import dev.sluice.api.Deadlines;
import dev.sluice.api.RejectHandler;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import org.apache.tomcat.util.threads.TaskQueue;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jboss.threads.EnhancedQueueExecutor;
import org.threadly.concurrent.PriorityScheduler;
import org.threadly.concurrent.wrapper.compatibility.PrioritySchedulerServiceWrapper;

/** The pools under test. Sluice gets only its sizes; each peer gets the fastest settings that it has. */
public enum Contender {
    SLUICE("Sluice"),
    SLUICE_EXECUTOR("SluiceExecutor"),
    SLUICE_ON_LINKED("SluiceExecutor, linked"),
    SLUICE_WITH_DEADLINES("Sluice, deadlines"),
    SLUICE_ADAPTIVE("Sluice, adaptive"),
    JDK_PRIORITY("JDK, priority"),
    JDK_SCHEDULED("JDK, scheduled"),
    THREAD_PER_TASK("thread per task"),
    JDK_LINKED("JDK, linked"),
    JDK_ARRAY("JDK, array"),
    JDK_TRANSFER("JDK, transfer"),
    FORK_JOIN("ForkJoinPool"),
    JBOSS("JBoss"),
    JETTY("Jetty"),
    TOMCAT("Tomcat"),
    THREADLY("Threadly"),
    SPRING("ThreadPoolTaskExecutor"),
    NETFLIX("Netflix");

    final String label;

    Contender(String label) {
        this.label = label;
    }

    ExecutorService create(Shape shape) throws Exception {
        int workers = shape.workers();
        return switch (this) {
            case SLUICE -> sluice(shape).threads(workers).build();
            case SLUICE_EXECUTOR, SLUICE_ON_LINKED ->
                new SluiceExecutor(workers, workers, 60, SECONDS, queue(shape.capacity()), jdkHandler(shape));
            case JDK_LINKED, JDK_ARRAY ->
                new ThreadPoolExecutor(workers, workers, 60, SECONDS, queue(shape.capacity()), jdkHandler(shape));
            case JDK_TRANSFER ->
                Adapters.bounded(
                        new ThreadPoolExecutor(workers, workers, 60, SECONDS, new LinkedTransferQueue<>()), shape);
            case FORK_JOIN ->
                Adapters.bounded(
                        new ForkJoinPool(workers, ForkJoinPool.defaultForkJoinWorkerThreadFactory, null, true), shape);
            case SLUICE_WITH_DEADLINES ->
                sluice(shape)
                        .threads(workers)
                        .deadlines(Deadlines.inQueue(Duration.ofMinutes(1)).withRun(Duration.ofMinutes(1)))
                        .build();
            case SLUICE_ADAPTIVE ->
                sluice(shape).adaptive().maxWait(Duration.ofMinutes(1)).build();
            case JDK_PRIORITY -> new ThreadPoolExecutor(workers, workers, 60, SECONDS, new PriorityBlockingQueue<>());
            case JDK_SCHEDULED -> scheduled(workers);
            case THREAD_PER_TASK, SPRING, NETFLIX ->
                throw new IllegalArgumentException(this + " needs a workload of its own");
            case JBOSS -> jboss(shape);
            case JETTY -> Adapters.bounded(jetty(workers), shape);
            case TOMCAT -> Adapters.bounded(tomcat(workers), shape);
            case THREADLY ->
                Adapters.bounded(new PrioritySchedulerServiceWrapper(new PriorityScheduler(workers)), shape);
        };
    }

    /** The pools that run on the same code as this one, each on another kind of queue. */
    List<Contender> sharingCode() {
        return switch (this) {
            case SLUICE, SLUICE_EXECUTOR, SLUICE_ON_LINKED, SLUICE_WITH_DEADLINES, SLUICE_ADAPTIVE ->
                List.of(SLUICE, SLUICE_ON_LINKED);
            case JDK_LINKED, JDK_ARRAY, JDK_PRIORITY, JDK_SCHEDULED, SPRING -> List.of(JDK_LINKED, JDK_ARRAY);
            case JDK_TRANSFER -> List.of(JDK_LINKED, JDK_TRANSFER);
            case FORK_JOIN, JBOSS, JETTY, TOMCAT, THREADLY -> List.of(this);
            case THREAD_PER_TASK, NETFLIX -> List.of();
        };
    }

    private BlockingQueue<Runnable> queue(int capacity) {
        return switch (this) {
            case SLUICE_EXECUTOR -> new SluiceQueue<>(capacity);
            case JDK_ARRAY -> new ArrayBlockingQueue<>(capacity);
            default -> new LinkedBlockingQueue<>(capacity);
        };
    }

    private static Sluice.Builder sluice(Shape shape) {
        return Sluice.builder("bench")
                .queueCapacity(shape.capacity())
                .onReject(
                        switch (shape.whenFull()) {
                            case NEVER -> RejectHandler.abort();
                            case BLOCK -> RejectHandler.block();
                            case DISCARD_OLDEST -> RejectHandler.discardOldest();
                        });
    }

    private static RejectedExecutionHandler jdkHandler(Shape shape) {
        return switch (shape.whenFull()) {
            case NEVER -> new ThreadPoolExecutor.AbortPolicy();
            case BLOCK -> (task, pool) -> Uninterruptibles.putUninterruptibly(pool.getQueue(), task);
            case DISCARD_OLDEST -> new ThreadPoolExecutor.DiscardOldestPolicy();
        };
    }

    private static ExecutorService jboss(Shape shape) {
        EnhancedQueueExecutor.Builder builder = new EnhancedQueueExecutor.Builder()
                .setMaximumPoolSize(shape.workers())
                .setCorePoolSize(shape.workers())
                .setRegisterMBean(false);
        return Adapters.bounded(builder.setQueueLimited(false).build(), shape);
    }

    private static ExecutorService jetty(int workers) throws Exception {
        QueuedThreadPool pool = new QueuedThreadPool(workers, workers);
        pool.setReservedThreads(0);
        pool.start();
        return Adapters.service(pool, pool::stop);
    }

    private static ExecutorService scheduled(int workers) {
        ScheduledThreadPoolExecutor pool = new ScheduledThreadPoolExecutor(workers);
        pool.setRemoveOnCancelPolicy(true);
        return pool;
    }

    private static ExecutorService tomcat(int workers) {
        TaskQueue queue = new TaskQueue();
        var pool = new org.apache.tomcat.util.threads.ThreadPoolExecutor(workers, workers, 60, SECONDS, queue);
        queue.setParent(pool);
        return pool;
    }
}

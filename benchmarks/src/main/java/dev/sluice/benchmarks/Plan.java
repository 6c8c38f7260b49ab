package dev.sluice.benchmarks;

import static dev.sluice.benchmarks.Contender.FORK_JOIN;
import static dev.sluice.benchmarks.Contender.JBOSS;
import static dev.sluice.benchmarks.Contender.JDK_ARRAY;
import static dev.sluice.benchmarks.Contender.JDK_LINKED;
import static dev.sluice.benchmarks.Contender.JDK_TRANSFER;
import static dev.sluice.benchmarks.Contender.JETTY;
import static dev.sluice.benchmarks.Contender.NO_POOL;
import static dev.sluice.benchmarks.Contender.SLUICE;
import static dev.sluice.benchmarks.Contender.SLUICE_ON_ARRAY;
import static dev.sluice.benchmarks.Contender.SLUICE_ON_LINKED;
import static dev.sluice.benchmarks.Contender.SLUICE_THREADS_FIRST;
import static dev.sluice.benchmarks.Contender.SLUICE_WITH_GAUGES;
import static dev.sluice.benchmarks.Contender.THREADLY;
import static dev.sluice.benchmarks.Contender.TOMCAT;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The rows of the results. */
final class Plan {

    private static final List<Contender> PEERS =
            List.of(JDK_LINKED, JDK_ARRAY, JDK_TRANSFER, FORK_JOIN, JBOSS, JETTY, TOMCAT, THREADLY);

    /** How many tasks a flood has in flight, over all of its submitters. */
    private static final int FLOOD = 400_000;

    static final List<Row> ROWS = List.of(
            flood(1, 1),
            flood(1, 2).asHeadline(),
            flood(4, 8).asHeadline(),
            flood(2, 200).asHeadline(),
            flood(16, 16),
            row("Flood, threads first, 4 to 32", "Overhead.flood", 4, 32, FLOOD / 4, 0)
                    .as(SLUICE_THREADS_FIRST),
            overhead("Submit 5,000, then get them", "submitThenGet", 5_000).asHeadline(),
            overhead("supplyAsync 5,000, then get them", "supplyThenJoin", 5_000),
            overhead("invokeAll of 10", "invokeAll", 10),
            overhead("invokeAll of 10,000", "invokeAll", 10_000),
            overhead("Bursts of 4", "burst", 4),
            overhead("Bursts of 64", "burst", 64).asHeadline(),
            overhead("Bursts of 1,000", "burst", 1_000),
            overhead("thenApplyAsync chains", "chain", 1_000).asHeadline(),
            overhead("Tasks that submit tasks", "tree", 200_000),
            overhead("Submit and get, one at a time", "submitThenGet", 1)
                    .aimingAt(15)
                    .asHeadline(),
            overhead("Submit and get, threads first", "submitThenGet", 1)
                    .aimingAt(15)
                    .as(SLUICE_THREADS_FIRST),
            blocked(16),
            blocked(128).asHeadline(),
            blocked(1_000),
            row("Overload, tryExecute", "Overload.tryExecute", 2, 8, 10_000, 1_000),
            row("Overload, discard", "Overload.discard", 2, 8, 10_000, 1_000),
            row("Submit and cancel behind 100,000", "Cancelling.submitAndCancel", 1, 2, 100_000, 100_000)
                    .against(JDK_LINKED, JDK_TRANSFER),
            row("Flood with Micrometer timers", "Metered.flood", 1, 2, 100_000, 0)
                    .aimingAt(1.25)
                    .asHeadline(),
            overhead("Flood with meters but no timers", "flood", FLOOD)
                    .as(SLUICE_WITH_GAUGES)
                    .against(SLUICE)
                    .aimingAt(1),
            row("Tasks of 10 µs", "RealWork.compute", 1, 2, 10_000, 10)
                    .aimingAt(1)
                    .asHeadline(),
            row("Tasks of 1 ms", "RealWork.compute", 1, 2, 200, 1_000).aimingAt(1),
            row("Tasks that sleep 1 ms, 200 threads", "RealWork.sleep", 1, 200, 20_000, 1_000)
                    .aimingAt(1),
            limit(row("Tasks of 10 µs, against no pool", "RealWork.compute", 1, 2, 10_000, 10)),
            limit(row("Tasks of 1 ms, against no pool", "RealWork.compute", 1, 2, 200, 1_000)),
            limit(row("Tasks that sleep, against no pool", "RealWork.sleep", 1, 200, 20_000, 1_000)),
            cpuPerTask(100),
            cpuPerTask(5_000),
            cpuPerTask(50_000),
            cpuPerTask(100_000),
            cpuPerTask(250_000),
            cpuPerTask(500_000),
            cpuPerTask(1_500_000),
            cpuPerSubmitAndGet(1_000),
            cpuPerSubmitAndGet(20_000),
            cpuPerSubmitAndGet(200_000),
            row("p99 to start, half load", "Paced.p99ToStart", 1, 2, 15_000, 5_000)
                    .aimingAt(1)
                    .asHeadline(),
            foreign("SluiceExecutor, linked queue, flood", "flood", FLOOD, SLUICE_ON_LINKED, JDK_LINKED),
            foreign("SluiceExecutor, array queue, flood", "flood", FLOOD, SLUICE_ON_ARRAY, JDK_ARRAY),
            foreign("SluiceExecutor, linked queue, submit and get", "submitThenGet", 1, SLUICE_ON_LINKED, JDK_LINKED),
            row("Queue alone, 1 to 1", "QueueAlone.putAndTake", 1, 1, FLOOD, FLOOD)
                    .against(JDK_LINKED, JDK_ARRAY, JDK_TRANSFER),
            row("Queue alone, 4 to 4, capacity 1,000", "QueueAlone.putAndTake", 4, 4, FLOOD / 4, 1_000)
                    .against(JDK_LINKED, JDK_ARRAY),
            row("Build, run one task, close", "Lifecycle.buildRunClose", 1, 2, 1, 0)
                    .against(JDK_LINKED)
                    .aimingAt(0.9),
            row("HTTP requests, 16 clients", "HttpService.requests", 16, 8, 200, 0)
                    .aimingAt(Row.NO_TARGET));

    /** What is built on the engine, against what people use for the same job. */
    static final List<Row> FEATURES = List.of(
            timers("Schedule and cancel, 1,000 pending", "scheduleAndCancel", 10_000, 1_000),
            timers("Schedule and cancel, a million pending", "scheduleAndCancel", 10_000, 1_000_000),
            sharedTimers(2),
            sharedTimers(8),
            timers("p99 to fire, 1,000 pending", "p99ToFire", 5_000, 1_000).aimingAt(1),
            timers("p99 to fire, a million pending", "p99ToFire", 5_000, 1_000_000)
                    .aimingAt(1),
            row("Completions, 1,000 in flight", "EventLoop.postAndHandle", 1, 2, 100_000, 1_000)
                    .against(JDK_LINKED, JDK_ARRAY),
            row("Completions, 30 in flight", "EventLoop.postAndHandle", 1, 2, 100_000, 30)
                    .against(JDK_LINKED, JDK_ARRAY),
            row("Group, 1,000 in flight", "Batch.forkAndJoin", 1, 2, 100_000, 1_000)
                    .against(JDK_LINKED, JDK_ARRAY),
            row("Group, 30 in flight", "Batch.forkAndJoin", 1, 2, 100_000, 30).against(JDK_LINKED, JDK_ARRAY),
            routed("Priorities, against the JDK", "Priorities", 0).against(Contender.JDK_PRIORITY),
            routed("Priorities, against Threadly", "Priorities", 0)
                    .against(THREADLY)
                    .aimingAt(1),
            routed("Lanes, one", "Lanes", 1).against(THREADLY, JBOSS).aimingAt(1),
            routed("Lanes, four", "Lanes", 4).against(THREADLY, JBOSS).aimingAt(1),
            routed("Keys, 1,000, against Guava", "Keyed", 1_000).against(JDK_LINKED, JDK_ARRAY),
            routed("Keys, 50,000, against Guava", "Keyed", 50_000).against(JDK_LINKED, JDK_ARRAY),
            routed("Keys, 7, against Guava", "Keyed", 7).against(JDK_LINKED, JDK_ARRAY),
            routed("Keys, 1,000, against Threadly", "Keyed", 1_000)
                    .against(THREADLY)
                    .aimingAt(1),
            callerTimeouts("Useful results at 2x overload, against capacity")
                    .against(NO_POOL)
                    .aimingAt(0.9),
            callerTimeouts("Useful results at 2x overload, against the JDK")
                    .against(JDK_LINKED)
                    .aimingAt(Row.NO_TARGET),
            row("@Async, 5,000 calls, then join them", "AsyncCalls.callThenJoin", 1, 2, 5_000, 0)
                    .against(Contender.SPRING),
            virtual(10),
            virtual(1_000),
            switchedOn("Flood with the watchdog and JMX on", "flood", FLOOD, Contender.SLUICE_WATCHED)
                    .aimingAt(1),
            switchedOn("Flood with adaptive and maxWait on", "flood", FLOOD, Contender.SLUICE_ADAPTIVE)
                    .aimingAt(0.5),
            switchedOn("Flood with context carried", "flood", 100_000, Contender.SLUICE_WITH_CONTEXT),
            switchedOn("Submit 5,000 with both deadlines on", "submitThenGet", 5_000, Contender.SLUICE_WITH_DEADLINES));

    /** Sizes that no tuning was done on. */
    static final List<Row> UNTUNED = List.of(
            flood(3, 5),
            flood(8, 64),
            overhead("Submit 700, then get them", "submitThenGet", 700),
            overhead("Submit 50,000, then get them", "submitThenGet", 50_000),
            overhead("invokeAll of 300", "invokeAll", 300),
            overhead("Bursts of 250", "burst", 250),
            blocked(50));

    private Plan() {}

    static Stream<Row> all() {
        return Stream.of(ROWS, UNTUNED, FEATURES).flatMap(List::stream);
    }

    private static Row row(String label, String benchmark, int submitters, int workers, int tasks, int setting) {
        return new Row(label, benchmark, submitters, workers, tasks, setting, SLUICE, PEERS, 2, false);
    }

    private static Row overhead(String label, String method, int tasks) {
        return row(label, "Overhead." + method, 1, 2, tasks, 0);
    }

    private static Row flood(int submitters, int workers) {
        return row(
                "Flood, " + submitters + " to " + workers,
                "Overhead.flood",
                submitters,
                workers,
                FLOOD / submitters,
                0);
    }

    private static Row blocked(int capacity) {
        return row(
                String.format(Locale.ROOT, "Blocked on a queue of %,d", capacity),
                "Blocked.flood",
                2,
                2,
                50_000,
                capacity);
    }

    private static Row cpuPerTask(int rate) {
        return cpu("CPU per task", "Paced.cpuPerTask", rate);
    }

    private static Row cpuPerSubmitAndGet(int rate) {
        return cpu("CPU per submit and get", "Paced.cpuPerSubmitAndGet", rate);
    }

    /** At any rate, the aim is to use at most a tenth more than the JDK's pool. */
    private static Row cpu(String what, String benchmark, int rate) {
        return row(String.format(Locale.ROOT, "%s at %,d a second", what, rate), benchmark, 1, 2, rate / 2, rate)
                .against(JDK_LINKED)
                .aimingAt(0.91);
    }

    private static Row timers(String label, String method, int tasks, int pending) {
        return row(label, "Scheduling." + method, 1, 2, tasks, pending).against(Contender.JDK_SCHEDULED);
    }

    private static Row sharedTimers(int submitters) {
        String label = "Schedule and cancel, " + submitters + " submitters";
        return row(label, "Scheduling.scheduleAndCancel", submitters, 2, 10_000, 1_000)
                .against(Contender.JDK_SCHEDULED);
    }

    private static Row routed(String label, String workload, int routes) {
        return row(label, workload + ".flood", 1, 2, 100_000, routes);
    }

    private static Row callerTimeouts(String label) {
        return row(label, "CallerTimeouts.usefulResults", 1, 8, 3_200, 0);
    }

    private static Row virtual(int millis) {
        return row("Virtual threads, 10,000 asleep for " + millis + " ms", "Virtual.sleep", 1, 10_000, 10_000, millis)
                .against(Contender.THREAD_PER_TASK)
                .aimingAt(1);
    }

    private static Row switchedOn(String label, String method, int tasks, Contender sluice) {
        return overhead(label, method, tasks).as(sluice).against(SLUICE).aimingAt(Row.NO_TARGET);
    }

    private static Row limit(Row row) {
        return row.against(NO_POOL).aimingAt(0.97);
    }

    private static Row foreign(String label, String method, int tasks, Contender sluice, Contender jdk) {
        return overhead(label, method, tasks).as(sluice).against(jdk).aimingAt(1);
    }
}

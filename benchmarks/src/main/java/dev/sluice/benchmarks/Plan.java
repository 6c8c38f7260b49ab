package dev.sluice.benchmarks;

import static dev.sluice.benchmarks.Contender.JBOSS;
import static dev.sluice.benchmarks.Contender.JDK_ARRAY;
import static dev.sluice.benchmarks.Contender.JDK_LINKED;
import static dev.sluice.benchmarks.Contender.JDK_PRIORITY;
import static dev.sluice.benchmarks.Contender.JDK_SCHEDULED;
import static dev.sluice.benchmarks.Contender.JDK_TRANSFER;
import static dev.sluice.benchmarks.Contender.SLUICE;
import static dev.sluice.benchmarks.Contender.THREADLY;

import java.util.List;
import java.util.stream.Stream;

/** The rows of the results, with their sizes drawn from a seed. */
record Plan(long seed) {

    List<Row> rows() {
        return Stream.of(everydayWork(), shapesOfLoad(), costs(), otherWaysIn())
                .flatMap(List::stream)
                .toList();
    }

    private List<Row> everydayWork() {
        return List.of(
                row("Timers, context and a run limit all on", "Instrumented.submitThenGet")
                        .workers(8, 16)
                        .tasks(200, 800)
                        .slowToCompile()
                        .asHeadline(),
                flood("Flood with Micrometer timers", "Metered.flood")
                        .aimingAt(1.5)
                        .asHeadline(),
                thousands("Submit thousands, then get them", "Overhead.submitThenGet")
                        .asHeadline()
                        .everywhere(),
                thousands("supplyAsync thousands, then get them", "Overhead.supplyThenJoin"),
                thousands("invokeAll of thousands", "Overhead.invokeAll"),
                row("Submit and get, one at a time", "Overhead.submitThenGet")
                        .workers(2, 16)
                        .asHeadline(),
                row("Bursts of 100 ns tasks", "Overhead.burst")
                        .workers(12, 20)
                        .tasks(48, 80)
                        .asHeadline()
                        .everywhere(),
                row("thenApplyAsync chains, several at once", "Overhead.chains")
                        .workers(6, 10)
                        .tasks(6_000, 10_000)
                        .setting(6, 10, "chains")
                        .asHeadline(),
                row("thenApplyAsync chain, one", "Overhead.chains")
                        .workers(2, 8)
                        .tasks(500, 2_000)
                        .setting(1, 1, "chain"),
                flood("Tasks that submit tasks", "Overhead.tree").asHeadline());
    }

    private List<Row> shapesOfLoad() {
        return List.of(
                flood("Flood, one submitter", "Overhead.flood").asHeadline().everywhere(),
                row("Flood, a few submitters", "Overhead.flood")
                        .submitters(3, 6)
                        .workers(16, 200)
                        .tasks(100_000, 400_000),
                row("Flood, many submitters", "Overhead.flood")
                        .submitters(12, 16)
                        .workers(8, 32)
                        .tasks(100_000, 400_000)
                        .asHeadline(),
                row("Blocked on a small queue", "Blocked.flood")
                        .submitters(2, 4)
                        .workers(2, 8)
                        .tasks(50_000, 100_000)
                        .setting(32, 256, "places")
                        .asHeadline(),
                row("discardOldest on a full pool", "Overload.discardOldest")
                        .submitters(1, 4)
                        .workers(4, 12)
                        .tasks(10_000, 20_000)
                        .setting(500, 5_000, "places")
                        .against(JDK_LINKED, JDK_ARRAY)
                        .aimingAt(1),
                row("Submit and cancel behind a backlog", "Cancelling.submitAndCancel")
                        .tasks(50_000, 150_000)
                        .setting(50_000, 150_000, "waiting")
                        .against(JDK_LINKED, JDK_TRANSFER)
                        .aimingAt(1),
                row("Tasks of about 10 µs", "RealWork.compute")
                        .workers(2, 8)
                        .tasks(5_000, 15_000)
                        .setting(8, 12, "µs")
                        .against(JDK_LINKED, JDK_TRANSFER)
                        .aimingAt(1)
                        .asHeadline(),
                row("Tasks that sleep", "RealWork.sleep")
                        .workers(150, 250)
                        .tasks(10_000, 20_000)
                        .setting(800, 1_200, "µs")
                        .against(JDK_TRANSFER)
                        .aimingAt(1),
                row("HTTP requests", "HttpService.requests")
                        .submitters(8, 16)
                        .workers(4, 12)
                        .tasks(2_000, 4_000)
                        .against(Contender.TOMCAT)
                        .aimingAt(Row.NO_TARGET));
    }

    private List<Row> costs() {
        return List.of(
                thousands("Both deadlines on, against a plain submit", "Overhead.submitThenGet")
                        .as(Contender.SLUICE_WITH_DEADLINES)
                        .against(SLUICE)
                        .aimingAt(0.5),
                flood("Adaptive and maxWait on, against a plain flood", "Overhead.flood")
                        .as(Contender.SLUICE_ADAPTIVE)
                        .against(SLUICE)
                        .aimingAt(0.5),
                row("A fresh JVM's first result", "FreshJvm.buildAndGet")
                        .against(JDK_LINKED)
                        .aimingAt(0.2),
                cpu("CPU per task at a low rate", "Paced.cpuPerTask", 1_000, 10_000),
                cpu("CPU per task at a high rate", "Paced.cpuPerTask", 100_000, 1_000_000),
                cpu("CPU per submit and get", "Paced.cpuPerSubmitAndGet", 1_000, 50_000),
                row("p99 to start, half load", "Paced.p99ToStart")
                        .tasks(7_000, 7_000)
                        .setting(4_000, 6_000, "a second")
                        .against(JDK_LINKED)
                        .aimingAt(1));
    }

    /** Each against what people use for the same job. */
    private List<Row> otherWaysIn() {
        return List.of(
                thousands("SluiceExecutor on a SluiceQueue", "Overhead.submitThenGet")
                        .as(Contender.SLUICE_EXECUTOR)
                        .against(JDK_LINKED, JDK_ARRAY),
                flood("SluiceExecutor on a linked queue", "Overhead.flood")
                        .as(Contender.SLUICE_ON_LINKED)
                        .against(JDK_LINKED)
                        .aimingAt(1),
                routed("Lanes", "Lanes").setting(2, 6, "lanes").against(THREADLY, JBOSS),
                routed("Priorities", "Priorities").against(JDK_PRIORITY, THREADLY),
                routed("Keys", "Keyed")
                        .setting(500, 5_000, "keys")
                        .against(JDK_LINKED, THREADLY)
                        .aimingAt(1),
                row("Limiter", "Limited.call")
                        .submitters(4, 12)
                        .workers(12, 64)
                        .tasks(10_000, 20_000)
                        .against(Contender.NETFLIX),
                timers("Schedule and cancel, one submitter", 1, 1).aimingAt(1),
                timers("Schedule and cancel, several submitters", 2, 8),
                inFlight("Completions", "EventLoop.postAndHandle"),
                inFlight("Task group", "Batch.forkAndJoin"),
                inFlight("map, against a window of futures", "Batch.mapInOrder"),
                thousands("@Async calls, then join them", "AsyncCalls.callThenJoin")
                        .against(Contender.SPRING)
                        .slowToCompile(),
                row("Useful results at 2x overload, under a queue limit", "CallerTimeouts.usefulResults")
                        .workers(6, 10)
                        .tasks(2_000, 2_400)
                        .against(JDK_LINKED)
                        .aimingAt(Row.NO_TARGET),
                row("Virtual threads that sleep", "Virtual.sleep")
                        .workers(10_000, 10_000)
                        .tasks(8_000, 10_000)
                        .setting(8, 12, "ms")
                        .against(Contender.THREAD_PER_TASK)
                        .slowToCompile()
                        .aimingAt(0.95));
    }

    private Row row(String label, String benchmark) {
        return new Row(seed, label, benchmark);
    }

    private Row flood(String label, String benchmark) {
        return row(label, benchmark).workers(2, 12).tasks(100_000, 400_000);
    }

    private Row thousands(String label, String benchmark) {
        return row(label, benchmark).workers(2, 12).tasks(2_000, 10_000);
    }

    private Row routed(String label, String workload) {
        return row(label, workload + ".flood")
                .workers(2, 12)
                .tasks(50_000, 150_000)
                .slowToCompile();
    }

    private Row inFlight(String label, String benchmark) {
        return row(label, benchmark)
                .workers(2, 12)
                .tasks(50_000, 150_000)
                .setting(30, 1_000, "in flight")
                .against(JDK_LINKED, JDK_ARRAY)
                .slowToCompile();
    }

    private Row timers(String label, int leastSubmitters, int mostSubmitters) {
        return row(label, "Scheduling.scheduleAndCancel")
                .submitters(leastSubmitters, mostSubmitters)
                .tasks(10_000, 20_000)
                .setting(1_000, 100_000, "pending")
                .against(JDK_SCHEDULED)
                .slowToCompile();
    }

    /** Half a second of tasks at a drawn rate. The aim is to use at most a tenth more CPU than the JDK's pool. */
    private Row cpu(String label, String benchmark, int leastRate, int mostRate) {
        Row row = row(label, benchmark).workers(2, 12).setting(leastRate, mostRate, "a second");
        return row.tasks(row.setting / 2, row.setting / 2).against(JDK_LINKED).aimingAt(0.91);
    }
}

package dev.sluice;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.graph.Graph;
import com.google.common.graph.GraphBuilder;
import com.google.common.graph.Graphs;
import com.google.common.graph.MutableGraph;
import com.google.common.graph.Traverser;
import com.google.common.reflect.Reflection;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.sluice.internal.pool.PoolCore;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the code in the shape that {@code docs/architecture.md} describes. */
class ArchitectureTest {

    private static final int MOST_CLASSES_IN_A_PACKAGE = 25;
    private static final int MOST_CLASSES_IN_A_CYCLE = 6;

    /** Each may depend only on those before it. */
    private static final List<String> PACKAGES = Stream.concat(
                    Stream.of(
                                    "util",
                                    "wait",
                                    "queue",
                                    "callback",
                                    "time",
                                    "cancel",
                                    "agent",
                                    "task",
                                    "stats",
                                    "adaptive",
                                    "executor",
                                    "worker",
                                    "workqueue",
                                    "engine",
                                    "submit",
                                    "pool",
                                    "lane",
                                    "keyed",
                                    "schedule",
                                    "batch",
                                    "limiter",
                                    "diagnostics")
                            .map(name -> "dev.sluice.internal." + name),
                    Stream.of("dev.sluice"))
            .toList();

    /** Which top-level class uses which. A nested class or a lambda counts as the class that it is in. */
    private static final Graph<String> USES = readDependencies();

    private static Graph<String> readDependencies() {
        JavaClasses classes = new ClassFileImporter()
                .importUrl(Sluice.class.getProtectionDomain().getCodeSource().getLocation());
        MutableGraph<String> uses =
                GraphBuilder.directed().allowsSelfLoops(true).build();
        for (JavaClass type : classes) {
            String name = topLevel(type);
            if (name.startsWith("dev.sluice.") && !name.contains("-") && !name.startsWith("dev.sluice.api.")) {
                uses.addNode(name);
            }
        }
        for (JavaClass type : classes) {
            for (Dependency dependency : type.getDirectDependenciesFromSelf()) {
                String used = topLevel(dependency.getTargetClass().getBaseComponentType());
                if (uses.nodes().contains(topLevel(type)) && uses.nodes().contains(used)) {
                    uses.putEdge(topLevel(type), used);
                }
            }
        }
        return uses;
    }

    private static String topLevel(JavaClass type) {
        return type.getName().replaceFirst("\\$.*", "");
    }

    private static Set<String> reachable(Graph<String> graph, String start) {
        return Sets.newHashSet(Traverser.forGraph(graph).breadthFirst(start));
    }

    private static String packageOf(String className) {
        return Reflection.getPackageName(className);
    }

    @Test
    void everyPackageHasItsPlaceInTheOrder() {
        assertEquals(
                Set.copyOf(PACKAGES),
                USES.nodes().stream().map(ArchitectureTest::packageOf).collect(Collectors.toSet()));
    }

    @Test
    void noPackageDependsOnALaterOne() {
        assertEquals(
                List.of(),
                USES.edges().stream()
                        .filter(use ->
                                PACKAGES.indexOf(packageOf(use.source())) < PACKAGES.indexOf(packageOf(use.target())))
                        .toList());
    }

    @Test
    void noPackageIsTooLarge() {
        Map<String, Long> sizes = USES.nodes().stream()
                .collect(Collectors.groupingBy(ArchitectureTest::packageOf, Collectors.counting()));

        assertEquals(Map.of(), Maps.filterValues(sizes, size -> size > MOST_CLASSES_IN_A_PACKAGE));
    }

    @Test
    void noCycleOfClassesIsTooLarge() {
        Graph<String> usedBy = Graphs.transpose(USES);

        assertEquals(
                List.of(),
                USES.nodes().stream()
                        .map(type -> Sets.intersection(reachable(USES, type), reachable(usedBy, type)))
                        .filter(cycle -> cycle.size() > MOST_CLASSES_IN_A_CYCLE)
                        .distinct()
                        .toList());
    }

    @Test
    void noPartOfAPoolFetchesOthersFromItsCore() {
        assertEquals(
                Set.of("dev.sluice", "dev.sluice.internal.diagnostics"),
                USES.predecessors(PoolCore.class.getName()).stream()
                        .filter(user -> !user.equals(PoolCore.class.getName()))
                        .map(ArchitectureTest::packageOf)
                        .collect(Collectors.toSet()));
    }
}

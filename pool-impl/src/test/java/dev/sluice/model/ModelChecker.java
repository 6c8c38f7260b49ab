package dev.sluice.model;

import static com.google.common.base.Preconditions.checkArgument;
import static org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt.forClasses;

import com.google.common.reflect.ClassPath;
import dev.sluice.internal.callback.Callbacks;
import dev.sluice.internal.diagnostics.Diagnostics;
import dev.sluice.internal.executor.ExecutorContext;
import dev.sluice.internal.queue.SegmentedQueue;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.util.StripedCounters;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.StampedLock;
import java.util.stream.Stream;
import kotlin.jvm.functions.Function1;
import kotlin.jvm.internal.DefaultConstructorMarker;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionResult;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.kotlinx.lincheck.util.ExceptionResult;
import org.jetbrains.lincheck.datastructures.ManagedStrategyGuarantee;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.verifier.Verifier;
import org.jetbrains.lincheck.jvm.agent.InstrumentationMode;
import org.jetbrains.lincheck.jvm.agent.LincheckInstrumentation;
import org.jetbrains.lincheck.util.AnalysisSectionType;

/**
 * Runs a script under many interleavings of its threads, those with the fewest switches first. A hang or a throw
 * fails the test with the steps that led to it. The search is seeded, so it does not depend on the machine's load.
 *
 * <p>The search deepens one switch at a time, and a thread that blocks uses up a switch too. So a script does its set-up
 * inside calls of the {@link ModelRun}, where nothing is preempted, or the search would never get past the set-up.
 *
 * <p>A throw that leaves another thread parked is reported as a hang. The exception is at the end of the trace.
 */
public final class ModelChecker {

    /** A check takes seconds. This leaves room for a loaded machine, and for a deeper search. */
    static final long TIMEOUT_SECONDS = 1_800;

    /** Multiplies every number of interleavings, for a deeper search: {@code -DmodelEffort=20}. */
    private static final int EFFORT = Integer.getInteger("modelEffort", 1);

    /** The product and the models. The checker does not see the memory accesses of any other class. */
    private static final String CHECKED = "dev\\.sluice\\.((internal|api|model)\\..*|(?!.*Test)[^.]+)";

    /** No model shares a plain collection, and Lincheck runs much faster if those that it uses are left alone. */
    private static final String LEFT_ALONE = "(java\\.util\\.(concurrent\\.ConcurrentHashMap|[A-Z])|kotlin\\.).*";

    interface Script {
        void run(ModelRun model) throws Exception;
    }

    /** Lincheck makes one of these for each interleaving. */
    public static final class ScriptRunner {
        private final ModelRun model = new ModelRun();

        public void run(Object script) throws Exception {
            ((Script) script).run(model);
            model.finish();
        }
    }

    /** Accepts a run unless its script threw. */
    public static final class NothingThrown implements Verifier {
        public NothingThrown(Class<?> unusedSpecification) {}

        @Override
        public boolean verifyResults(ExecutionScenario scenario, ExecutionResult results) {
            return !(results.getParallelResultsWithClock().get(0).get(0).getResult() instanceof ExceptionResult);
        }
    }

    static {
        instrumentOnce();
    }

    private ModelChecker() {}

    /**
     * Left to itself, Lincheck instruments classes anew for each check, which takes most of the time; and only as it
     * meets them, so that it misses those whose objects are made in an atomic method, and runs them unchecked.
     */
    private static void instrumentOnce() {
        LincheckInstrumentation agent = LincheckInstrumentation.INSTANCE;
        agent.attachJavaAgentStatically(ByteBuddyAgent.install());
        agent.install(InstrumentationMode.MODEL_CHECKING);
        Arrays.<Class<?>>stream(agent.getInstrumentation().getAllLoadedClasses())
                .map(Class::getName)
                .filter(name -> name.matches(LEFT_ALONE))
                .forEach(agent.getInstrumentedClasses()::add); // Marks them as done.
        // A thread that blocked in a lock unseen would never let another run.
        Stream.of(ReentrantLock.class, StampedLock.class, AbstractQueuedSynchronizer.class, LockSupport.class)
                .flatMap(type -> Arrays.stream(type.getNestMembers()))
                .forEach(agent::ensureClassHierarchyIsTransformed);
        try {
            ClassPath.from(ModelChecker.class.getClassLoader()).getAllClasses().stream()
                    .filter(type -> type.getName().matches(CHECKED))
                    .filter(type -> !type.getName().equals(StackSpace.class.getName()))
                    .forEach(type -> agent.ensureClassHierarchyIsTransformed(type.load()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The settings that every model shares. Names that end in {@code $lincheck} have no public counterpart. */
    static ModelCheckingOptions options(Class<?> model, int interleavings) {
        checkArgument(model.getName().matches(CHECKED), "%s would run unchecked: it must match %s", model, CHECKED);
        return new ModelCheckingOptions()
                .iterations(0)
                .invocationsPerIteration(interleavings * EFFORT)
                .minimizeFailedScenario(false)
                // It takes a scan over slots for a spin, and would switch threads at every step of it.
                .enableAwaitLoopsAnalysis(false)
                .loopIterationsBeforeThreadSwitch(ModelPlatform.ROUNDS_BEFORE_SWITCH)
                .loopBound(10 * ModelPlatform.ROUNDS_BEFORE_SWITCH)
                .analyzeStdLib$lincheck(false)
                // A deadlock is found at once, by logic. The clock must not call a busy machine one.
                .invocationTimeout$lincheck(TimeUnit.MINUTES.toMillis(2));
    }

    static void explore(int interleavings, Script script) throws ReflectiveOperationException {
        Actor actor = new Actor(ScriptRunner.class.getMethod("run", Object.class), List.of(script));
        Set<String> preemptible = declared(SegmentedQueue.class, "offer", "fill");
        options(script.getClass(), interleavings)
                .addCustomScenario(new ExecutionScenario(List.of(), List.of(List.of(actor)), List.of(), null))
                .verifier(NothingThrown.class)
                .addGuarantee(methods(ModelPlatform.class, ModelPlatform.ATOMIC_METHODS)
                        .treatAsAtomic())
                .addGuarantee(
                        methods(ModelRun.class, ModelRun.UNCHECKED_METHODS).ignore())
                .addGuarantee(
                        forClasses(StackSpace.class.getName()).allMethods().ignore())
                // It would wait for the daemons that these make, which the model never starts.
                .addGuarantee(methods(Callbacks.class, "startStandby").ignore())
                .addGuarantee(methods(ExecutorContext.class, "logUnobservedInBackground")
                        .ignore())
                // Lincheck would snapshot every pool that the list of live ones can reach.
                .addGuarantee(
                        forClasses(Diagnostics.class.getName()).allMethods().ignore())
                .addGuarantee(neverPreempted(ModelRun.class, name -> true))
                .addGuarantee(neverPreempted(ModelRun.Flag.class, name -> true))
                .addGuarantee(
                        neverPreempted(ModelPlatform.class, declared(ModelPlatform.class, "park", "unpark")::contains))
                .addGuarantee(forClasses(
                                Class.forName("dev.sluice.internal.wait.WaiterList")
                                        .getName(),
                                StripedCounters.class.getName())
                        .allMethods()
                        .treatAsAtomic())
                // SegmentedQueueModelTest looks inside these. An offer stays open, since it asks its caller about room.
                .addGuarantee(forClasses(
                                SegmentedQueue.class.getName(),
                                "dev.sluice.internal.queue.SegmentChain",
                                "dev.sluice.internal.queue.Holes")
                        .methods(name -> !preemptible.contains(name))
                        .treatAsAtomic())
                .check(ScriptRunner.class);
    }

    static ManagedStrategyGuarantee.GuaranteeBuilder methods(Class<?> type, String... names) {
        return forClasses(type.getName()).methods(declared(type, names)::contains);
    }

    /** Lincheck accepts the name of a method that does not exist, so a rename would silently void a guarantee. */
    private static Set<String> declared(Class<?> type, String... names) {
        for (String name : names) {
            checkArgument(
                    Arrays.stream(type.getDeclaredMethods())
                            .anyMatch(method -> method.getName().equals(name)),
                    "%s has no method %s",
                    type,
                    name);
        }
        return Set.of(names);
    }

    /** Unlike atomic methods, these may block. Lincheck has this kind of section, but no builder method for it. */
    private static ManagedStrategyGuarantee neverPreempted(Class<?> type, Function1<String, Boolean> methods)
            throws ReflectiveOperationException {
        Function1<String, Boolean> isType = type.getCanonicalName()::equals;
        return ManagedStrategyGuarantee.class
                .getConstructor(
                        Function1.class, Function1.class, AnalysisSectionType.class, DefaultConstructorMarker.class)
                .newInstance(isType, methods, AnalysisSectionType.SILENT_PROPAGATING, null);
    }
}

package dev.sluice.dropin;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.reflect.TypeToken;
import dev.sluice.Sluice;
import dev.sluice.SluiceExecutor;
import dev.sluice.SluiceQueue;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Sluice extends {@link ThreadPoolExecutor} for its type alone. Nothing may reach the pool inside that class. */
class InheritedMethodsTest extends Contract {

    private static final String ONLY_SUBMITS = "makes futures with newTaskFor and gives them to execute";
    private static final String EMPTY_HOOK = "does nothing, and is there to be overridden";

    /** The methods that are safe to inherit, and why. Read a new method's source before adding it here. */
    private static final Map<String, String> HARMLESS = Map.of(
            "submit(Runnable)", ONLY_SUBMITS,
            "submit(Runnable, Object)", ONLY_SUBMITS,
            "submit(Callable)", ONLY_SUBMITS,
            "invokeAll(Collection)", ONLY_SUBMITS,
            "invokeAll(Collection, long, TimeUnit)", ONLY_SUBMITS,
            "beforeExecute(Thread, Runnable)", EMPTY_HOOK,
            "afterExecute(Runnable, Throwable)", EMPTY_HOOK,
            "terminated()", EMPTY_HOOK,
            "finalize()", "is documented to do nothing");

    @Test
    void everyMethodOfThisJdkIsOverriddenOrKnownToBeHarmless() {
        // A builder's pool is a subclass, so it inherits no more than this.
        assertInstanceOf(SluiceExecutor.class, fixture.build(Sluice.builder("built")));
        assertEquals(new TreeSet<>(HARMLESS.keySet()), inheritedBy(SluiceExecutor.class));
    }

    @Test
    void theCheckSeesMethodsOfEverySuperclass() {
        Set<String> inherited = inheritedBy(Overrides.OnJdk.class);

        assertTrue(
                inherited.containsAll(Set.of("purge()", "finalize()", "invokeAny(Collection)")), inherited::toString);
        assertFalse(inherited.contains("execute(Runnable)"));
        assertEquals(Runtime.version().feature() >= 19, inherited.contains("close()"));
    }

    @ParameterizedTest
    @EnumSource(names = {"SLUICE", "BUILDER"})
    void theInheritedPoolNeverGetsAThreadOrATask(PoolType type) throws Throwable {
        SluiceExecutor pool = (SluiceExecutor) fixture.manage(type.create(2, 4, new SluiceQueue<>(100)));
        Callable<Boolean> runsInJdkPool = () -> StackWalker.getInstance()
                .walk(frames ->
                        frames.anyMatch(frame -> frame.getClassName().equals(ThreadPoolExecutor.class.getName())));
        pool.prestartCoreThread();
        pool.execute(Job.quick());
        pool.setCorePoolSize(4);
        pool.prestartAllCoreThreads();

        assertFalse(pool.submit(runsInJdkPool).get());
        assertFalse(pool.invokeAll(List.of(runsInJdkPool)).get(0).get());
        assertFalse(pool.invokeAny(List.of(runsInJdkPool)));
        pool.close();
        assertEquals(4, pool.getLargestPoolSize());
        assertEquals(0, callInherited(pool, "getLargestPoolSize", int.class));
        assertEquals(0L, callInherited(pool, "getTaskCount", long.class));
        assertEquals(false, callInherited(pool, "isShutdown", boolean.class));
    }

    /** Calls {@code super.name()} from inside the pool's class. */
    private static Object callInherited(SluiceExecutor pool, String name, Class<?> result) throws Throwable {
        return MethodHandles.privateLookupIn(SluiceExecutor.class, MethodHandles.lookup())
                .findSpecial(ThreadPoolExecutor.class, name, MethodType.methodType(result), SluiceExecutor.class)
                .invoke(pool);
    }

    /** The public and protected methods that a direct subclass of the JDK's pool does not override. */
    private static Set<String> inheritedBy(Class<? extends ThreadPoolExecutor> subclass) {
        Set<String> inherited = TypeToken.of(ThreadPoolExecutor.class).getTypes().rawTypes().stream()
                .filter(type -> type != Object.class)
                .flatMap(InheritedMethodsTest::signatures)
                .collect(Collectors.toCollection(TreeSet::new));
        signatures(subclass).forEach(inherited::remove);
        return inherited;
    }

    private static Stream<String> signatures(Class<?> type) {
        return Arrays.stream(type.getDeclaredMethods())
                .filter(method -> (method.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0)
                .filter(method -> !Modifier.isStatic(method.getModifiers()))
                .map(method -> Arrays.stream(method.getParameterTypes())
                        .map(Class::getSimpleName)
                        .collect(Collectors.joining(", ", method.getName() + "(", ")")));
    }
}

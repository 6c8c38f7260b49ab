package dev.sluice.reentrancy;

import static com.google.common.util.concurrent.Uninterruptibles.awaitUninterruptibly;
import static dev.sluice.support.Fixture.NOTHING;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import dev.sluice.SluiceExecutor;
import dev.sluice.api.AfterFailure;
import dev.sluice.api.Deadlines;
import dev.sluice.api.KeyedExecutor;
import dev.sluice.api.Lane;
import dev.sluice.api.Pool;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolListener;
import dev.sluice.api.Priority;
import dev.sluice.api.ScheduledPool;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One thing that users' code does: it blocks, throws, or calls a public method. */
record Action(String name, Kind kind, Consumer<Trial> body) {

    enum Kind {
        BLOCK,
        BLOCK_THROUGH_SHUTDOWN,
        BLOCK_THROUGH_SHUTDOWN_NOW,
        THROW,
        READ,
        CLOSE_POOL,
        CALL
    }

    /** What {@link Kind#THROW} throws. */
    static final class Planted extends Error {
        private static final long serialVersionUID = 1;
    }

    /** Methods that change nothing, and so share one trial. Every other method has its own. */
    private static final Pattern READERS = Pattern.compile(
            "(get|is|allows)[A-Z].*|name|state|config|settings|stats|lanes|keyedExecutors|clock|pending|haltedKeys|asPool|priority|toString");

    /** These wait for the caller's own work, or need something that the pool may not have. */
    private static final Set<String> MAY_REJECT =
            Set.of("stop", "awaitIdle", "lane", "keyed", "priority", "composeAsync", "composeWithin");

    /** Every time is a millisecond, so a timed wait for the caller's own work soon gives up. */
    private static final ImmutableMap<Class<?>, Object> ARGUMENTS = ImmutableMap.<Class<?>, Object>builder()
            .put(long.class, 1L)
            .put(TimeUnit.class, TimeUnit.MILLISECONDS)
            .put(Duration.class, Duration.ofMillis(1))
            .put(int.class, Trial.THREADS)
            .put(boolean.class, true)
            .put(Object.class, Trial.KEY)
            .put(String.class, "another")
            .put(Runnable.class, NOTHING)
            .put(Callable.class, (Callable<?>) () -> 1)
            .put(Supplier.class, (Supplier<?>) () -> CompletableFuture.completedFuture(1))
            .put(Collection.class, List.<Callable<?>>of(() -> 1, () -> 2))
            .put(Iterable.class, List.of(1, 2))
            .put(Lane.Mapper.class, (Lane.Mapper<?, ?>) input -> input)
            .put(Map.class, Map.of())
            .put(Predicate.class, (Predicate<?>) task -> true)
            .put(Consumer.class, (Consumer<?>) Action::growIfPool)
            .put(Deadlines.class, Deadlines.inQueue(Duration.ofHours(1)).withRun(Duration.ofHours(1)))
            .put(AfterFailure.class, AfterFailure.CONTINUE)
            .put(Priority.class, Priority.HIGH)
            .put(PoolListener.class, new PoolListener() {})
            .put(ThreadFactory.class, (ThreadFactory) Trial::daemon)
            .put(RejectedExecutionHandler.class, new ThreadPoolExecutor.AbortPolicy())
            .buildOrThrow();

    static List<Action> all() {
        Consumer<Trial> block = trial -> awaitUninterruptibly(trial.unblocked);
        List<Action> actions = new ArrayList<>();
        actions.add(new Action("block", Kind.BLOCK, block));
        actions.add(new Action("block through shutdown", Kind.BLOCK_THROUGH_SHUTDOWN, block));
        actions.add(new Action("block through shutdownNow", Kind.BLOCK_THROUGH_SHUTDOWN_NOW, block));
        actions.add(new Action("throw an Error", Kind.THROW, trial -> {
            throw new Planted();
        }));
        List<Consumer<Trial>> reads = new ArrayList<>();
        for (Way way : Way.values()) {
            methodsOf(way).forEach((signature, method) -> {
                Object[] arguments = argumentsFor(method);
                Consumer<Trial> call = trial -> call(trial, way.target(trial), method, arguments);
                if (READERS.matcher(method.getName()).matches()) {
                    reads.add(call);
                } else {
                    boolean closes = way == Way.POOL && method.getName().equals("close");
                    actions.add(new Action(way + "." + signature, closes ? Kind.CLOSE_POOL : Kind.CALL, call));
                }
            });
        }
        actions.add(new Action("every getter", Kind.READ, trial -> reads.forEach(read -> read.accept(trial))));
        return actions;
    }

    boolean blocks() {
        return kind == Kind.BLOCK || kind == Kind.BLOCK_THROUGH_SHUTDOWN || kind == Kind.BLOCK_THROUGH_SHUTDOWN_NOW;
    }

    boolean appliesAt(Place place) {
        return !place.is(Place.Trait.INSIDE_JDK_QUEUE) || kind == Kind.BLOCK || kind == Kind.THROW || kind == Kind.READ;
    }

    /** By signature. Where several types declare one, that of the type which the most pools have is kept. */
    private static Map<String, Method> methodsOf(Way way) {
        List<Class<?>> types = switch (way) {
            case POOL -> List.of(Pool.class, SluiceExecutor.class, ScheduledPool.class);
            case LANE -> List.of(Lane.class, Object.class);
            case KEY -> List.of(KeyedExecutor.class, Object.class);
        };
        Map<String, Method> methods = new LinkedHashMap<>();
        types.stream()
                .flatMap(type -> Stream.of(type.getMethods()).sorted(comparing(Action::signature)))
                .filter(method -> !Modifier.isStatic(method.getModifiers()))
                .filter(method -> method.getDeclaringClass() != Object.class
                        || method.getName().equals("toString"))
                .forEach(method -> methods.putIfAbsent(signature(method), method));
        return methods;
    }

    private static String signature(Method method) {
        return Stream.of(method.getParameterTypes())
                .map(Class::getSimpleName)
                .collect(joining(", ", method.getName() + "(", ")"));
    }

    private static Object[] argumentsFor(Method method) {
        return Stream.of(method.getParameterTypes())
                .map(type -> {
                    if (!ARGUMENTS.containsKey(type)) {
                        throw new AssertionError(method + " takes a " + type.getName() + ". Add one to ARGUMENTS.");
                    }
                    return ARGUMENTS.get(type);
                })
                .toArray();
    }

    private static void growIfPool(Object settings) {
        if (settings instanceof PoolConfig.Builder pool) {
            pool.threads(Trial.THREADS + 1);
        }
    }

    private static void call(Trial trial, Object target, Method method, Object[] arguments) {
        if (!method.getDeclaringClass().isInstance(target)) {
            return; // Some places exist only on a pool that has no timers, or no lanes.
        }
        try {
            if (method.invoke(target, arguments) instanceof Future<?> future) {
                trial.track(future);
            }
        } catch (InvocationTargetException e) {
            if (!mayThrow(trial.place(), method, e.getCause())) {
                throw new AssertionError(method.getName() + " threw " + e.getCause(), e.getCause());
            }
        } catch (IllegalAccessException e) {
            throw new LinkageError(method.toString(), e);
        }
    }

    private static boolean mayThrow(Place place, Method method, Throwable thrown) {
        boolean mayReject = MAY_REJECT.contains(method.getName())
                || (place.is(Place.Trait.MAKES_THREAD) && method.getName().startsWith("prestart"));
        return thrown instanceof RejectedExecutionException
                || thrown instanceof TimeoutException
                || thrown instanceof InterruptedException
                || (thrown instanceof IllegalStateException && mayReject);
    }
}

package dev.sluice.internal.limiter;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.common.collect.Maps;
import dev.sluice.api.Ending;
import dev.sluice.api.Limiter;
import dev.sluice.api.LimiterSettings;
import dev.sluice.api.PoolConfig;
import dev.sluice.api.PoolListener;
import dev.sluice.api.PoolState;
import dev.sluice.api.PoolStats;
import dev.sluice.api.RejectReason;
import dev.sluice.api.internal.LimiterSettingsImpl;
import dev.sluice.api.internal.PoolStatsImpl;
import dev.sluice.internal.pool.Preload;
import dev.sluice.internal.stats.Listeners;
import dev.sluice.internal.util.Platform;
import dev.sluice.internal.util.StackSpace;
import dev.sluice.internal.util.Timestamps;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The {@link Limiter} that users hold. It is not final, since frameworks make proxies by subclassing. */
public class LimiterImpl implements Limiter {

    static {
        Preload.run();
    }

    private final String name;
    private final Platform platform;
    private final WaitList calls;
    private final Listeners listeners;

    public LimiterImpl(String name, PoolConfig config, Platform platform) {
        this.name = name;
        this.platform = platform;
        calls = new WaitList(config, platform);
        listeners = new Listeners(name, null, timing -> {});
    }

    @Override
    public <T extends @Nullable Object> T call(Callable<T> work) throws Exception {
        PermitImpl permit = acquireFor(requireNonNull(work, "work"));
        Throwable failure = null;
        try {
            return work.call();
        } catch (Throwable thrown) {
            failure = thrown;
            throw thrown;
        } finally {
            permit.end(failure);
        }
    }

    @Override
    public Permit acquire() throws InterruptedException {
        return acquireFor(null);
    }

    @Override
    public Optional<Permit> tryAcquire() {
        PermitImpl permit = new PermitImpl(null);
        Optional<Permit> acquired = Optional.of(permit); // Allocated while nothing has changed.
        if (admit(permit, false) != null) {
            return Optional.empty();
        }
        permit.onStart();
        return acquired;
    }

    private PermitImpl acquireFor(@Nullable Object work) throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        PermitImpl permit = new PermitImpl(work);
        RejectReason reason = admit(permit, true);
        if (reason != null) {
            throw rejection(
                    reason == RejectReason.FULL
                            ? "it is full, at capacity " + config().queueCapacity()
                            : "it is overloaded, under " + describeMaxWait());
        }
        if (permit.isWaiting() && !await(permit)) {
            listeners.taskRejected(permit.task, RejectReason.OVERLOADED);
            throw rejection("no permit came within " + describeMaxWait());
        }
        permit.onStart();
        return permit;
    }

    private @Nullable RejectReason admit(PermitImpl permit, boolean mayWait) {
        StackSpace.check();
        calls.sampleIfDue();
        RejectReason reason = calls.admit(permit, mayWait);
        if (reason != null) {
            listeners.taskRejected(permit.task, reason);
        }
        return reason;
    }

    /** Returns false if {@code maxWait} has passed. Unless it returns true, the call has no place any more. */
    private boolean await(PermitImpl permit) throws InterruptedException {
        try {
            long start = platform.nanoTime();
            while (permit.isWaiting()) {
                Optional<Duration> maxWait = calls.config().maxWait();
                long remaining = platform.remaining(
                        start, maxWait.isPresent() ? NANOSECONDS.convert(maxWait.get()) : Platform.FOREVER);
                if (remaining <= 0) {
                    return !calls.giveUp(permit, true);
                }
                platform.park(this, Math.min(remaining, calls.longestPark(permit)));
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                calls.sampleIfDue();
            }
            return true;
        } catch (InterruptedException | Error thrown) {
            if (!calls.giveUp(permit, false)) {
                calls.end(Ending.CANCELLED, 0);
            }
            throw thrown;
        }
    }

    private RejectedExecutionException rejection(String why) {
        return new RejectedExecutionException(
                "Limiter \"" + name + "\" rejected a call: " + why + " (" + describeLoad() + ").");
    }

    private String describeMaxWait() {
        return "maxWait " + config().maxWait().orElse(Duration.ZERO);
    }

    private String describeLoad() {
        return calls.running() + " of " + calls.regulator.limit(config()) + " running, " + calls.waiting() + " waiting";
    }

    private final class PermitImpl extends WaitList.Call implements Permit {

        /** What listeners are told of: the work, or else this permit. */
        final Object task;

        final long arrivedAt = timestampIfTiming();
        private final AtomicBoolean released = new AtomicBoolean();
        private long startedAt = Timestamps.UNKNOWN;

        PermitImpl(@Nullable Object work) {
            task = work == null ? this : work;
        }

        void onStart() {
            startedAt = timestampIfTiming();
            if (startedAt != Timestamps.UNKNOWN) {
                listeners.taskStarted(
                        task, arrivedAt == Timestamps.UNKNOWN ? PoolListener.UNKNOWN_WAIT : startedAt - arrivedAt);
            }
        }

        @Override
        public void release() {
            release(null);
        }

        @Override
        public void release(@Nullable Throwable failure) {
            StackSpace.check();
            end(failure);
        }

        void end(@Nullable Throwable failure) {
            if (released.getAndSet(true)) {
                return;
            }
            long ran = startedAt == Timestamps.UNKNOWN ? 0 : platform.nanoTime() - startedAt;
            try {
                calls.sampleIfDue();
            } finally {
                calls.end(failure == null ? Ending.COMPLETED : Ending.FAILED, ran);
            }
            if (startedAt != Timestamps.UNKNOWN) { // Only now, so that a listener which blocks holds no permit.
                listeners.taskFinished(task, ran);
            }
            if (failure != null) {
                listeners.taskFailed(task, failure);
            }
        }
    }

    private long timestampIfTiming() {
        return listeners.isTiming() ? Timestamps.of(platform.nanoTime()) : Timestamps.UNKNOWN;
    }

    @Override
    public void reconfigure(Consumer<LimiterSettings> change) {
        StackSpace.check();
        PoolConfig before;
        LimiterSettingsImpl settings;
        do {
            before = config();
            settings = new LimiterSettingsImpl(before);
            change.accept(settings);
        } while (!calls.replaceConfig(before, settings.build()));
    }

    @Override
    public Map<String, String> settings() {
        return new LimiterSettingsImpl(config()).toSettings();
    }

    @Override
    public void reconfigure(Map<?, ?> byName) {
        reconfigure(settings -> settings.settings(byName));
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public PoolState state() {
        return PoolState.RUNNING;
    }

    @Override
    public PoolConfig config() {
        return calls.config();
    }

    @Override
    public PoolStats stats() {
        StackSpace.check();
        synchronized (calls) { // So that the counts are those of one moment.
            PoolConfig config = config();
            long since = calls.oldest() instanceof PermitImpl oldest ? oldest.arrivedAt : Timestamps.UNKNOWN;
            return new PoolStatsImpl(
                    state(),
                    calls.running(),
                    0,
                    calls.regulator.limit(config),
                    calls.regulator.suggestedLimit(config),
                    calls.regulator.limitReason(config),
                    calls.running(),
                    calls.waiting(),
                    0,
                    0,
                    0,
                    0,
                    0,
                    0,
                    calls.busyTime(),
                    Duration.ofNanos(since == Timestamps.UNKNOWN ? 0 : platform.nanoTime() - since),
                    Maps.toMap(EnumSet.allOf(Ending.class), calls::ended),
                    Maps.toMap(EnumSet.allOf(RejectReason.class), calls::rejections));
        }
    }

    @Override
    public void addListener(PoolListener listener) {
        listeners.add(requireNonNull(listener, "listener"));
    }

    @Override
    public void removeListener(PoolListener listener) {
        listeners.remove(listener);
    }

    @Override
    public String toString() {
        return ("Limiter \"" + name + "\": " + describeLoad() + ". " + calls.regulator.limitReason(config())).strip();
    }
}

package dev.sluice.metrics;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ticker;
import dev.sluice.api.Monitored;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;

/**
 * Shows a pool, or a lane or keyed executor on one, in Micrometer, with no wrapper around it. The meters are those that
 * {@code ExecutorServiceMetrics.monitor} gives a JDK pool, and more: rejections, task endings, thread turnover and
 * state.
 *
 * <pre>{@code
 * new PoolMetrics(pool).bindTo(registry);
 * new PoolMetrics(pool).withPrefix("shop").withTag("region", "eu").withoutTimers().bindTo(registry);
 * }</pre>
 *
 * <p>There is no need to keep this object, except to {@linkplain #close close} it. Once the pool has ended, its meters
 * keep the final counts and let go of the pool. This class is thread-safe.
 */
public final class PoolMetrics implements MeterBinder, AutoCloseable {

    private final PoolReader reader;
    private final MeterNaming naming;
    private final boolean timed;
    private final Bindings bindings = new Bindings();

    /** Describes the meters of {@code pool}, tagged with its name. Nothing is registered until {@link #bindTo}. */
    public PoolMetrics(Monitored pool) {
        requireNonNull(pool, "pool is null. Give a builder's pool, or a SluiceExecutor's asPool().");
        reader = new PoolReader(pool, Ticker.systemTicker());
        naming = new MeterNaming("", Tags.of(MeterNaming.NAME, pool.name()));
        timed = true;
    }

    private PoolMetrics(PoolReader reader, MeterNaming naming, boolean timed) {
        this.reader = reader;
        this.naming = naming;
        this.timed = timed;
    }

    /** Returns a new binder whose meter names start with {@code prefix} and a dot. A blank prefix means none. */
    public PoolMetrics withPrefix(String prefix) {
        requireNonNull(prefix, "prefix is null. Give one, such as \"shop\", or leave this out.");
        String dotted = prefix.endsWith(".") ? prefix : prefix + ".";
        return new PoolMetrics(reader, new MeterNaming(prefix.isBlank() ? "" : dotted, naming.tags()), timed);
    }

    /**
     * Returns a new binder whose meters also have these tags.
     *
     * @throws IllegalArgumentException for a key that the meters use themselves: name, reason, ending or state
     */
    public PoolMetrics withTags(Iterable<Tag> tags) {
        Tags added = Tags.of(requireNonNull(tags, "tags is null. Give some, or leave this out."));
        for (Tag tag : added) {
            checkArgument(
                    !MeterNaming.OWN_KEYS.contains(tag.getKey()),
                    "a tag's key is \"%s\", but must not be one of %s, which the meters set themselves. Use another key.",
                    tag.getKey(),
                    MeterNaming.OWN_KEYS);
        }
        return new PoolMetrics(
                reader, new MeterNaming(naming.prefix(), naming.tags().and(added)), timed);
    }

    /** Like {@link #withTags(Iterable)}, for one tag. */
    public PoolMetrics withTag(String key, String value) {
        return withTags(Tags.of(
                requireNonNull(key, "a tag's key is null. Give one, such as \"region\"."),
                requireNonNull(value, () -> "the value of tag \"" + key + "\" is null. Give one, or leave it out.")));
    }

    /** Returns a new binder without the timers, busy time and queue age. It adds no work to any task. */
    public PoolMetrics withoutTimers() {
        return new PoolMetrics(reader, naming, false);
    }

    /**
     * Registers the meters. If {@code registry} shows another pool under the same name, prefix and tags, this pool
     * takes its place. One binder can serve any number of registries.
     */
    @Override
    public void bindTo(MeterRegistry registry) {
        requireNonNull(registry, "registry is null. Give the MeterRegistry that should show the pool.");
        bindings.add(new Binding(registry, naming, reader), timed);
    }

    /** Removes this binder's meters from every registry, except where another pool has taken them over. */
    @Override
    public void close() {
        bindings.closeAll();
    }
}

import org.jspecify.annotations.NullMarked;

/** Micrometer meters for a Sluice pool. */
@NullMarked
module dev.sluice.metrics {
    requires transitive dev.sluice.api;
    requires static org.jspecify;
    requires transitive micrometer.core;
    requires static context.propagation;

    exports dev.sluice.metrics;
}

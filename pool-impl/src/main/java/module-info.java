import org.jspecify.annotations.NullMarked;

/** The Sluice thread pool and its queue. */
@NullMarked
module dev.sluice {
    requires transitive dev.sluice.api;
    requires static org.jspecify;

    exports dev.sluice;
}

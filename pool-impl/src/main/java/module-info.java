import org.jspecify.annotations.NullMarked;

/** The Sluice thread pool and its queue. */
@NullMarked
module dev.sluice {
    requires transitive dev.sluice.api;
    requires transitive java.management;
    requires static org.jspecify;

    exports dev.sluice;
}

import org.jspecify.annotations.NullMarked;

/** The types that users of Sluice program against and plug into. */
@NullMarked
module dev.sluice.api {
    requires transitive com.google.common;
    requires static org.jspecify;

    exports dev.sluice.api;
    exports dev.sluice.api.internal to
            dev.sluice,
            dev.sluice.spring;
}

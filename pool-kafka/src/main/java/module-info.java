import org.jspecify.annotations.NullMarked;

/** A Kafka consumer that handles records in order by key, and in parallel within a partition. */
@NullMarked
module dev.sluice.kafka {
    requires transitive dev.sluice;
    requires transitive kafka.clients;
    requires com.google.common;
    requires static org.jspecify;
    requires static micrometer.core;

    exports dev.sluice.kafka;
}

package dev.sluice.kafka.broker;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.RangeAssignor;

/** The three ways in which a group can rebalance. */
enum Protocol {
    EAGER(classic(RangeAssignor.class)),
    COOPERATIVE(classic(CooperativeStickyAssignor.class)),
    CONSUMER(Map.of("group.protocol", "consumer"));

    @SuppressWarnings("ImmutableEnumChecker") // Map.of made it.
    private final Map<String, String> settings;

    Protocol(Map<String, String> settings) {
        this.settings = settings;
    }

    /** A member learns of a rebalance from a heartbeat. */
    private static Map<String, String> classic(Class<?> assignor) {
        return Map.of(
                "group.protocol", "classic",
                "partition.assignment.strategy", assignor.getName(),
                "heartbeat.interval.ms", "200");
    }

    /** A member's properties, which the caller may add to. */
    Map<String, Object> properties(String address, String group) {
        Map<String, Object> properties = new HashMap<>(settings);
        properties.put("bootstrap.servers", address);
        properties.put("group.id", group);
        return properties;
    }
}

package dev.sluice.metrics;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.Tags;
import java.util.List;

/** What identifies one pool's meters. The prefix is empty or ends in a dot; the tags hold the pool's name. */
record MeterNaming(String prefix, Tags tags) {

    static final String NAME = "name";
    static final String REASON = "reason";
    static final String ENDING = "ending";
    static final String STATE = "state";
    static final List<String> OWN_KEYS = List.of(NAME, REASON, ENDING, STATE);

    Meter.Id id(String name, Tags ownTags, Meter.Type type) {
        return new Meter.Id(prefix + name, tags.and(ownTags), null, null, type);
    }
}

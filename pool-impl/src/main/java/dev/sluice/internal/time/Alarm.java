package dev.sluice.internal.time;

import org.jspecify.annotations.Nullable;

/**
 * Something to do at a time. It stores its place in a {@link WheelStripe}, whose lock guards that place. This is an
 * interface so that a scheduled task can be its own alarm: with a million pending, objects are the main cost.
 */
public interface Alarm {

    /** As {@link AlarmScheduler#now} counts it. It must not change while the alarm is set. */
    long time();

    /** What {@link AlarmScheduler#stripe} returned when this was made. It says which wheel this belongs to. */
    int stripe();

    /** What {@link #moveTo} was last given; at first, null. */
    @Nullable
    Object bucket();

    int indexInBucket();

    /** The index fits in a byte. */
    void moveTo(@Nullable Object bucket, int index);

    /** Called under the stripe's lock as this leaves the wheel. It must not block. If it throws, the alarm stays. */
    default void onDue() {}

    /** Called with no lock held; and again after a pause, for as long as it runs out of memory. */
    void fire();
}

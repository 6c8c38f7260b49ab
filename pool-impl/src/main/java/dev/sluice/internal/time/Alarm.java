package dev.sluice.internal.time;

import org.jspecify.annotations.Nullable;

/**
 * Something to do at a time. It remembers its place in a {@link WheelStripe}, under whose lock that is read and written.
 * This is an interface so that a timer can be its own future: with a million pending, objects are the main cost.
 */
public interface Alarm {

    /** In the clockwork's time. It must not change while the alarm is set. */
    long time();

    /** What {@link AlarmScheduler#stripe} was when this was made. It says which dial this belongs to. */
    int stripe();

    /** What {@link #moveTo} was last given; at first, null. */
    @Nullable
    Object bucket();

    int indexInBucket();

    /** The index fits in a byte. */
    void moveTo(@Nullable Object place, int index);

    /** Called under that lock as this leaves the wheel. It must not block. If it throws, the alarm stays. */
    default void onDue() {}

    /** Called with no lock held; and again after a pause, for as long as it runs out of memory. */
    void fire();
}

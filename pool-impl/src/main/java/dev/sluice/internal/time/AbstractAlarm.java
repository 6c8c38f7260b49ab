package dev.sluice.internal.time;

import org.jspecify.annotations.Nullable;

/** An alarm that is nothing else. */
public abstract class AbstractAlarm implements Alarm {

    private final int stripe;
    private long time;
    private @Nullable Object place;
    private int index;

    protected AbstractAlarm(AlarmScheduler alarms) {
        stripe = alarms.stripe();
    }

    /** See {@link AlarmScheduler#schedule}. */
    public final boolean scheduleAt(long when, AlarmScheduler alarms) {
        time = when;
        return alarms.schedule(this);
    }

    @Override
    public final int stripe() {
        return stripe;
    }

    @Override
    public final long time() {
        return time;
    }

    @Override
    public final @Nullable Object bucket() {
        return place;
    }

    @Override
    public final int indexInBucket() {
        return index;
    }

    @Override
    public final void moveTo(@Nullable Object newPlace, int newIndex) {
        place = newPlace;
        index = newIndex;
    }
}

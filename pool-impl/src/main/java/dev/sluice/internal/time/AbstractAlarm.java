package dev.sluice.internal.time;

import org.jspecify.annotations.Nullable;

/** The fields of an alarm, for a class that needs no other superclass. */
public abstract class AbstractAlarm implements Alarm {

    private final int stripe;
    private long time;
    private @Nullable Object bucket;
    private int index;

    protected AbstractAlarm(AlarmScheduler alarms) {
        stripe = alarms.stripe();
    }

    /** {@link AlarmScheduler#add} and then {@link AlarmScheduler#ensureThread}. */
    public final void scheduleAt(long time, AlarmScheduler alarms) {
        this.time = time;
        if (alarms.add(this)) {
            alarms.ensureThread();
        }
    }

    final void setTime(long time) {
        this.time = time;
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
        return bucket;
    }

    @Override
    public final int indexInBucket() {
        return index;
    }

    @Override
    public final void moveTo(@Nullable Object newBucket, int newIndex) {
        bucket = newBucket;
        index = newIndex;
    }
}

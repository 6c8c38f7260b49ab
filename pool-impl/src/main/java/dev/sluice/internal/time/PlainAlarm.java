package dev.sluice.internal.time;

import org.jspecify.annotations.Nullable;

/** An alarm that is nothing else. */
public abstract class PlainAlarm implements Alarm {

    private final int stripe;
    private long time;
    private @Nullable Object place;
    private int index;

    protected PlainAlarm(Clockwork clockwork) {
        stripe = clockwork.stripe();
    }

    /** See {@link Clockwork#set}. */
    public final boolean setFor(long when, Clockwork clockwork) {
        time = when;
        return clockwork.set(this);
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
    public final @Nullable Object place() {
        return place;
    }

    @Override
    public final int indexInPlace() {
        return index;
    }

    @Override
    public final void moveTo(@Nullable Object newPlace, int newIndex) {
        place = newPlace;
        index = newIndex;
    }
}

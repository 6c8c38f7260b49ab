package dev.sluice.internal.time;

/**
 * One alarm for many deadlines, nearly all of which will lapse unused. It fires no later than the earliest time that it
 * was given, and its {@link #fire} works out what is really due. So a later deadline costs only a read.
 *
 * <p>Invariant: a caller publishes its deadline with a volatile write, and then calls {@link #fireBy}. {@code fire} calls
 * {@link #clear}, and then looks for deadlines. So either that finds the deadline, or the caller sets the alarm again.
 */
public abstract class SharedAlarm extends AbstractAlarm {

    static final long NOT_SET = Long.MAX_VALUE;

    protected final AlarmScheduler alarms;

    /** Written under the lock of this alarm's stripe. */
    volatile long setFor = NOT_SET;

    protected SharedAlarm(AlarmScheduler alarms) {
        super(alarms);
        this.alarms = alarms;
    }

    /** Makes sure that this fires at {@code time} or sooner, or throws the reason why that cannot be done. */
    public final void fireBy(long time) {
        if (time != NOT_SET && (time >= setFor || alarms.bringForward(this, time))) {
            alarms.ensureThread();
        }
    }

    /** Takes the alarm off, until the next {@link #fireBy}. It allocates nothing. */
    protected final void clear() {
        alarms.unschedule(this);
    }

    /** Takes the alarm off for good, even if {@link #fire} is about to set it again. It allocates nothing. */
    public final void cancel() {
        alarms.cancel(this);
    }
}

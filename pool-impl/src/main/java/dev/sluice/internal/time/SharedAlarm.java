package dev.sluice.internal.time;

/**
 * One alarm for many deadlines, nearly all of which will lapse unused. It fires no later than the earliest time that it
 * was given, and its {@link #fire} works out what is really due. So a later deadline costs only a read.
 *
 * <p>Invariant: a caller publishes its deadline with a volatile write, and then calls {@link #fireBy}. {@code fire} calls
 * {@link #clear}, and then looks for deadlines. So either that finds the deadline, or the caller sets the alarm again.
 */
public abstract class SharedAlarm extends AbstractAlarm {

    private static final long NOT_SET = Long.MAX_VALUE;

    protected final AlarmScheduler alarms;

    /** Written under this object's monitor. */
    private volatile long setFor = NOT_SET;

    protected SharedAlarm(AlarmScheduler alarms) {
        super(alarms);
        this.alarms = alarms;
    }

    /** Makes sure that this fires at {@code time} or sooner, or throws the reason why that cannot be done. */
    public final void fireBy(long time) {
        if (time < setFor) {
            bringForward(time);
        }
        alarms.ensureThread(); // Outside the monitor, since it may call the user's thread factory.
    }

    private synchronized void bringForward(long time) {
        if (time < setFor) {
            clear();
            addAt(time, alarms);
            setFor = time;
        }
    }

    /** Takes the alarm off, until the next {@link #fireBy}. It allocates nothing. */
    public final synchronized void clear() {
        if (setFor != NOT_SET) {
            setFor = NOT_SET;
            alarms.unschedule(this);
        }
    }
}

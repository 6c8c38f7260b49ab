package dev.sluice.internal.util;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * Like {@link PaddedLongs}, for one long. It is a field, which spares each access a load and a bounds check. The JVM
 * lays out a superclass's longs before those of its subclass, so the padding stays on either side.
 */
@SuppressWarnings("UnusedVariable")
public final class PaddedLong extends PaddedValue {

    long after1, after2, after3, after4, after5, after6, after7;
    long after8, after9, after10, after11, after12, after13, after14;

    static { // The first call through a handle allocates, and some of these are first needed to undo a failure.
        PaddedLong linked = new PaddedLong();
        linked.setOpaque(linked.getOpaque());
        linked.compareAndSet(linked.getAndAdd(0), 0);
    }

    public long getVolatile() {
        return value;
    }

    public long getOpaque() {
        return (long) VALUE.getOpaque((PaddedValue) this);
    }

    public void setVolatile(long newValue) {
        value = newValue;
    }

    public void setOpaque(long newValue) {
        VALUE.setOpaque((PaddedValue) this, newValue);
    }

    public boolean compareAndSet(long expected, long newValue) {
        return VALUE.compareAndSet((PaddedValue) this, expected, newValue);
    }

    public long getAndAdd(long delta) {
        return (long) VALUE.getAndAdd((PaddedValue) this, delta);
    }
}

abstract class PaddedValue extends Padding {
    static final VarHandle VALUE = Handles.field(MethodHandles.lookup(), "value", long.class);

    volatile long value;
}

abstract class Padding {
    long before1, before2, before3, before4, before5, before6, before7;
    long before8, before9, before10, before11, before12, before13, before14;
}

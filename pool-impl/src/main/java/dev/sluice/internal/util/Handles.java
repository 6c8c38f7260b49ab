package dev.sluice.internal.util;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** Finds the handle of a field without a checked exception, for use in a static initializer. */
public final class Handles {

    private Handles() {}

    /** The handle of a field of the class that made {@code lookup}. */
    public static VarHandle field(MethodHandles.Lookup lookup, String name, Class<?> type) {
        try {
            return lookup.findVarHandle(lookup.lookupClass(), name, type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("no field " + name + " in " + lookup.lookupClass(), e);
        }
    }
}

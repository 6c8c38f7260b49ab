package dev.sluice.api.internal;

import dev.sluice.api.PoolDump;
import dev.sluice.api.Trouble;

/** The values of a {@link Trouble}. */
public record TroubleImpl(Kind kind, String summary, PoolDump dump) implements Trouble {

    @Override
    public String toString() {
        return RecordText.of(Trouble.class, this);
    }
}

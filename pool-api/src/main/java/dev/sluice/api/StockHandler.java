package dev.sluice.api;

import com.google.common.base.CaseFormat;

/** The stock handlers that take no setting. */
enum StockHandler implements RejectHandler {
    ABORT,
    CALLER_RUNS,
    DISCARD,
    DISCARD_OLDEST;

    @Override
    public void onReject(Rejection rejection) {
        if (this == ABORT || !rejection.reason().isLackOfRoom()) {
            throw rejection.toException();
        } else if (this == CALLER_RUNS) {
            rejection.runInCaller();
        } else if (this == DISCARD) {
            rejection.discard();
        } else if (!rejection.replaceOldest()) {
            throw rejection.toException();
        }
    }

    @Override
    public String toString() {
        return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, name()) + "()";
    }
}

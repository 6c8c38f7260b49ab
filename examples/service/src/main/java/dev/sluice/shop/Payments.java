package dev.sluice.shop;

import dev.sluice.api.Limiter;
import java.util.UUID;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.stereotype.Service;

/** Calls the payment partner, on the request's own thread, and never with more calls at once than it allows. */
@Service
class Payments {

    private final Limiter partner;

    Payments(@Qualifier("partner") Limiter partner) {
        this.partner = partner;
    }

    String charge(int cents) throws Exception {
        return partner.call(() -> callPartner(cents));
    }

    /** The example has no partner to call, so this makes up the reference that one would return. */
    private static String callPartner(int cents) {
        return cents + "-" + UUID.randomUUID();
    }
}

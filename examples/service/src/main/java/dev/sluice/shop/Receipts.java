package dev.sluice.shop;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Service;

/** Sends receipts after their requests have been answered. Here a log line stands for the mail. */
@Service
class Receipts {

    private static final Logger LOG = LoggerFactory.getLogger(Receipts.class);

    @Async("mail")
    void send(String payment) {
        LOG.info("Sent the receipt for {}", payment);
    }
}

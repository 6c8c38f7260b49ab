package dev.sluice.shop;

import dev.sluice.api.DeadlineException;
import java.time.Clock;
import java.util.concurrent.RejectedExecutionException;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Takes orders. */
@RestController
class OrderController {

    private final Payments payments;
    private final Orders orders;
    private final Receipts receipts;
    private final Clock clock;

    OrderController(Payments payments, Orders orders, Receipts receipts, Clock clock) {
        this.payments = payments;
        this.orders = orders;
        this.receipts = receipts;
        this.clock = clock;
    }

    @PostMapping("/orders")
    String place(@RequestParam int cents) throws Exception {
        String payment = payments.charge(cents);
        orders.add(cents, clock.instant()).get();
        receipts.send(payment);
        return payment;
    }

    /** Spring also finds these where they are the cause of what was thrown. */
    @ExceptionHandler({RejectedExecutionException.class, DeadlineException.class})
    @ResponseStatus(HttpStatus.SERVICE_UNAVAILABLE)
    void overloaded() {}
}

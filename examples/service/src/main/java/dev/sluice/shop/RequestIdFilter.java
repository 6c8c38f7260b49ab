package dev.sluice.shop;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.MDC;
import org.springframework.stereotype.Component;

/** Gives each request a number, which every line that is logged for it shows. */
@Component
class RequestIdFilter implements Filter {

    private final AtomicLong requests = new AtomicLong();

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        MDC.put("request", "request-" + requests.incrementAndGet());
        try {
            chain.doFilter(request, response);
        } finally {
            MDC.remove("request");
        }
    }
}

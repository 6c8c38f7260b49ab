/** A small shop: requests, a database behind a lane, a partner behind a limiter, and a daily job. */
@NullMarked
package dev.sluice.shop;

import org.jspecify.annotations.NullMarked;

/** Spring Boot auto-configuration: each {@code sluice.pools.<name>} becomes a pool bean of that name. */
@NullMarked
package dev.sluice.spring;

import org.jspecify.annotations.NullMarked;

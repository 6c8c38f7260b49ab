/** Task groups and completion queues, which work on any pool or lane. */
@NullMarked
package dev.sluice.internal.batch;

import org.jspecify.annotations.NullMarked;

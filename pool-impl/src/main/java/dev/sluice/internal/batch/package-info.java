/** Task groups and completion queues, which work on any pool or lane. */
package dev.sluice.internal.batch;

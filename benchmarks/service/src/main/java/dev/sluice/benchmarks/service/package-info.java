/** A Spring Boot service over PostgreSQL under overload, with and without Sluice. */
@NullMarked
package dev.sluice.benchmarks.service;

import org.jspecify.annotations.NullMarked;

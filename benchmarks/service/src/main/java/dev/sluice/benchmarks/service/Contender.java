package dev.sluice.benchmarks.service;

import com.google.common.base.CaseFormat;
import com.google.common.collect.ImmutableList;

/** The ways to run the service. They differ only in these properties. */
enum Contender {
    TOMCAT("Tomcat's defaults"),
    VIRTUAL("Virtual threads", "spring.threads.virtual.enabled=true"),
    SLUICE("Sluice", "sluice.web.adaptive=true"),
    SLUICE_VIRTUAL("Sluice on virtual threads", "sluice.web.adaptive=true", "spring.threads.virtual.enabled=true");

    final String title;
    final ImmutableList<String> properties;

    Contender(String title, String... properties) {
        this.title = title;
        this.properties = ImmutableList.copyOf(properties);
    }

    static Contender named(String option) {
        return valueOf(CaseFormat.LOWER_HYPHEN.to(CaseFormat.UPPER_UNDERSCORE, option));
    }

    boolean isVirtual() {
        return this == VIRTUAL || this == SLUICE_VIRTUAL;
    }

    boolean isSluice() {
        return this == SLUICE || this == SLUICE_VIRTUAL;
    }
}

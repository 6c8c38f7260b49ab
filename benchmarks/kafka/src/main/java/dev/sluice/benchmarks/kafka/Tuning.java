package dev.sluice.benchmarks.kafka;

import java.util.List;

/** The settings that {@code tune} tries. An ordinary run uses the first of each list, so put the winner there. */
final class Tuning {

    private Tuning() {}

    static List<Settings> candidates(Contender contender, Row row) {
        List<String> candidates = switch (contender) {
            case SLUICE, ADAPTIVE -> List.of("", "poll:5000", "fetch:64");
            case REACTOR -> reactor(row);
            case SMALLRYE -> smallRye();
            case BATCH -> batch(row);
            case SMALL_BATCH -> List.of("poll:500");
            case SPRING -> row.isEmpty() ? List.of("poll:5000", "poll:500") : List.of("poll:500");
            case BARE -> List.of("poll:5000", "poll:500");
        };
        return candidates.stream().map(Settings::parse).toList();
    }

    private static List<String> reactor(Row row) {
        if (row.isEmpty()) {
            return List.of(
                    "poll:2000,groups:2,prefetch:4096,queue:1024,commit:100",
                    "poll:2000,groups:8,prefetch:4096,queue:1024,commit:100",
                    "poll:500,groups:2,prefetch:1024,queue:256,commit:20",
                    "poll:2000,groups:64,prefetch:4096,queue:256");
        }
        return List.of(
                "groups:4096,prefetch:4096,queue:32",
                "groups:1024,prefetch:16384,queue:32",
                "groups:256,prefetch:65536,queue:32",
                "groups:1024,prefetch:16384,queue:32,fetch:64");
    }

    private static List<String> smallRye() {
        return List.of(
                "groups:64",
                "groups:32,queue:128",
                "groups:64,queue:128,fetch:16",
                "groups:1024,queue:8",
                "groups:16384,queue:32");
    }

    private static List<String> batch(Row row) {
        if (row.isEmpty()) {
            return List.of("poll:80000,groups:2", "poll:10000,groups:2", "poll:10000,groups:64", "poll:80000");
        }
        return List.of("poll:80000", "poll:10000", "poll:10000,fetch:128", "poll:500");
    }
}

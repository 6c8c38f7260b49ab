package dev.sluice.errors;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.reflect.ClassPath;
import dev.sluice.Sluice;
import dev.sluice.support.ChildJvm;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A class whose initializer meets a full heap is dead for good, so the first pool must leave none for later. */
class PreloadTest {
    /** They serve only what has been built with them. */
    private static final Set<String> AT_BUILD = Set.of(
            "dev/sluice/internal/workqueue/BlockingQueueAdapter",
            "dev/sluice/internal/diagnostics/Watchdog",
            "dev/sluice/internal/limiter/LimiterImpl");

    static final class Child {
        private Child() {}

        public static void main(String[] args) {
            Sluice.builder("p").build();
        }
    }

    @Test
    void buildingAPoolInitializesEveryClassOfTheEngine(@TempDir Path folder) throws Exception {
        String log = String.join("\n", ChildJvm.run(Child.class, folder, "-Xlog:class+init=info"));

        List<String> missing = new ArrayList<>();
        int checked = 0;
        for (ClassPath.ClassInfo type :
                ClassPath.from(getClass().getClassLoader()).getAllClasses()) {
            String name = type.getName().replace('.', '/');
            if (name.matches("dev/sluice/internal/.*")
                    && !type.url().toString().contains("/test-classes/")
                    && !AT_BUILD.contains(name)
                    && new String(type.asByteSource().read(), StandardCharsets.ISO_8859_1).contains("<clinit>")) {
                checked++;
                if (!log.contains("Initializing '" + name + "'")) {
                    missing.add(name);
                }
            }
        }

        assertEquals(List.of(), missing);
        assertTrue(checked > 20, "the engine's classes were not found");
    }
}

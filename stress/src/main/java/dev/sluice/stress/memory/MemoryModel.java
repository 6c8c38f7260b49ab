package dev.sluice.stress.memory;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Verify.verify;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.openjdk.jcstress.JCStress;
import org.openjdk.jcstress.Options;
import org.openjdk.jcstress.infra.collectors.DiskReadCollector;
import org.openjdk.jcstress.infra.collectors.InProcessCollector;

/** Runs jcstress, which by itself succeeds when no test matches or when it skips one. */
public final class MemoryModel {
    private MemoryModel() {}

    /** Takes jcstress's own arguments. Throws if a test failed or did not run. */
    public static void main(String[] args) throws Exception {
        Options options = new Options(args);
        checkArgument(options.parse(), "jcstress did not accept the arguments %s", List.of(args));
        JCStress jcstress = new JCStress(options);
        Set<String> tests = jcstress.getTests();
        verify(!tests.isEmpty(), "no test matches %s", options.getTestFilter());
        jcstress.run();

        InProcessCollector results = new InProcessCollector();
        DiskReadCollector file = new DiskReadCollector(options.getResultFile(), results);
        file.dump();
        file.close();
        Map<String, Long> samples = new TreeMap<>();
        results.getTestResults().forEach(result -> samples.merge(result.getName(), result.getTotalCount(), Long::sum));
        for (String test : tests) {
            long count = samples.getOrDefault(test, 0L);
            System.out.printf(Locale.ROOT, "%,14d samples  %s%n", count, test);
            verify(count > 0, "%s did not run. It needs two processors.", test);
        }
    }
}

package dev.sluice.benchmarks;

import com.google.common.xml.XmlEscapers;
import com.google.errorprone.annotations.FormatMethod;
import java.util.List;
import java.util.Locale;

/** The headline rows as an SVG bar chart of Sluice's ratio to the best peer. */
final class Chart {

    private static final int LABELS = 270;
    private static final int PER_RATIO = 70;
    private static final int LONGEST_BAR = 5;
    private static final int ROW = 26;
    private static final int TOP = 44;

    private Chart() {}

    static String svg(List<RowResult> results, String platform) {
        int bottom = TOP + ROW * results.size();
        StringBuilder svg = new StringBuilder(format(
                "<svg xmlns='http://www.w3.org/2000/svg' width='820' height='%d' font-family='sans-serif' font-size='13'>%n"
                        + "<rect width='100%%' height='100%%' fill='white'/>%n"
                        + "<text x='10' y='24' font-weight='bold'>Sluice against the best peer on each workload (%s)</text>%n",
                bottom + 28, escape(platform)));
        for (int i = 0; i < results.size(); i++) {
            svg.append(bar(results.get(i), TOP + ROW * i));
        }
        for (int ratio = 1; ratio <= 2; ratio++) {
            svg.append(format(
                    "<path d='M%1$d %2$dV%3$d' stroke='#222' stroke-opacity='.35' stroke-dasharray='3'/>"
                            + "<text x='%1$d' y='%4$d' text-anchor='middle'>%5$dx</text>%n",
                    LABELS + ratio * PER_RATIO, TOP - 4, bottom, bottom + 16, ratio));
        }
        return svg.append("</svg>\n").toString();
    }

    private static String bar(RowResult result, int y) {
        long width = Math.round(Math.min(result.ratio(), LONGEST_BAR) * PER_RATIO);
        String note = Tables.ratio(result.ratio()) + " " + result.bestPeer().label
                + (result.ratio() > LONGEST_BAR ? " (bar cut)" : "");
        return format(
                "<text x='%d' y='%d' text-anchor='end'>%s</text><rect x='%d' y='%d' width='%d' height='18' fill='%s'/>"
                        + "<text x='%d' y='%d'>%s</text>%n",
                LABELS - 8,
                y + 14,
                escape(result.row().label),
                LABELS,
                y,
                width,
                result.ratio() >= 1 ? "#2a7ab0" : "#c8553d",
                LABELS + width + 6,
                y + 14,
                escape(note));
    }

    private static String escape(String text) {
        return XmlEscapers.xmlContentEscaper().escape(text);
    }

    @FormatMethod
    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}

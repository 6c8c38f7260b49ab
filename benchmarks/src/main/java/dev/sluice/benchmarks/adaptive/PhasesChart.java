package dev.sluice.benchmarks.adaptive;

import static dev.sluice.benchmarks.adaptive.Text.format;
import static dev.sluice.benchmarks.adaptive.Text.percent;

import com.google.common.base.Splitter;
import com.google.common.xml.XmlEscapers;
import java.util.List;

/** The shares as an SVG grid, with a row for each contender, and beside it a bar for that contender's worst phase. */
final class PhasesChart {

    private static final int WIDTH = 840;
    private static final int LABELS = 134;
    private static final int GRID = 560;
    private static final int BARS = LABELS + GRID + 12;
    private static final int FULL_BAR = 90;
    private static final int TOP = 86;
    private static final int ROW = 28;

    /** A range of shares, and its colours. */
    private record Band(double from, String label, String fill, String ink) {}

    private static final List<Band> BANDS = List.of(
            new Band(0.9, "90% or more", "#2a7ab0", "white"),
            new Band(0.7, "70 to 89%", "#c3dcec", "black"),
            new Band(0.4, "40 to 69%", "#f5cdb0", "black"),
            new Band(0, "under 40%", "#c8553d", "white"));

    private final Results results;
    private final StringBuilder svg = new StringBuilder();
    private final int column;

    private PhasesChart(Results results) {
        this.results = results;
        column = GRID / results.phases().size();
    }

    static String svg(Results results, String conditions) {
        return new PhasesChart(results).draw(conditions);
    }

    private String draw(String conditions) {
        svg.append(format(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%1$d' height='%2$d' viewBox='0 0 %1$d %2$d'"
                        + " font-family='sans-serif' font-size='13'>\n<rect width='%1$d' height='%2$d' fill='white'/>\n",
                WIDTH, TOP + ROW * results.contenders().size() + 40));
        text(
                10,
                22,
                "font-weight='bold'",
                "One pool through changing work: throughput as a share of the best fixed size");
        text(10, 40, "fill='#555' font-size='12'", conditions);
        headings();
        int y = TOP;
        for (Contender contender : results.contenders()) {
            row(contender, y);
            y += ROW;
        }
        legend(y + 12);
        return svg.append("</svg>\n").toString();
    }

    private void headings() {
        int x = LABELS + column / 2;
        for (Phase phase : results.phases()) {
            List<String> words = Splitter.on(' ').splitToList(phase.kind().label);
            for (int i = 0; i < words.size(); i++) {
                text(x, TOP + 6 - 13 * (words.size() - i), "text-anchor='middle' font-size='11'", words.get(i));
            }
            x += column;
        }
        text(BARS, TOP - 7, "font-weight='bold' font-size='12'", "Worst phase");
    }

    private void row(Contender contender, int y) {
        String weight = contender == Contender.SLUICE ? " font-weight='bold'" : "";
        text(LABELS - 8, y + 18, "text-anchor='end'" + weight, contender.label);
        int x = LABELS;
        for (Phase phase : results.phases()) {
            double share = results.share(contender, phase);
            Band band = band(share);
            box(x + 1, y, column - 2, ROW - 2, band);
            text(x + column / 2, y + 18, "text-anchor='middle' fill='" + band.ink() + "'" + weight, percent(share));
            x += column;
        }
        double worst = results.worstShare(contender);
        int length = Math.max(1, (int) Math.round(FULL_BAR * Math.min(worst, 1)));
        box(BARS, y + 4, length, ROW - 10, band(worst));
        text(BARS + length + 5, y + 18, weight, percent(worst));
    }

    private void legend(int y) {
        int x = LABELS + 1;
        for (Band band : BANDS) {
            box(x, y, 14, 14, band);
            text(x + 19, y + 12, "font-size='12'", band.label());
            x += GRID / BANDS.size();
        }
    }

    /** Goes by the rounded share, so that a cell's colour agrees with its text. */
    private static Band band(double share) {
        double shown = Math.round(100 * share) / 100.0;
        return BANDS.stream().filter(band -> shown >= band.from()).findFirst().orElseThrow();
    }

    private void box(int x, int y, int width, int height, Band band) {
        svg.append(
                format("<rect x='%d' y='%d' width='%d' height='%d' fill='%s'/>\n", x, y, width, height, band.fill()));
    }

    private void text(int x, int y, String attributes, String text) {
        svg.append(format(
                "<text x='%d' y='%d' %s>%s</text>\n",
                x, y, attributes.strip(), XmlEscapers.xmlContentEscaper().escape(text)));
    }
}

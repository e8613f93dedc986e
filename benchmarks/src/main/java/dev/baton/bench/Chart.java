package dev.baton.bench;

import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Draws the ratios of the performance page, so that the chart has no figures of its own. */
final class Chart {
  private static final Pattern ROW =
      Pattern.compile(
          "(?m)^\\| `([a-z0-9-]+)` \\|[^|]*\\|[^|(]*\\(([\\d.]+)x\\) \\|[^|(]*\\(([\\d.]+)x\\) \\|");
  private static final List<Double> TICKS = List.of(0.5, 1.0, 2.0, 4.0, 10.0, 30.0, 100.0, 300.0);
  private static final String JEDIS = "#1f6feb";
  private static final String LETTUCE = "#d97706";
  private static final int TOP = 56;
  private static final int LINE = 15;

  private final StringBuilder svg = new StringBuilder();

  private Chart() {}

  static String of(String page) {
    return new Chart().draw(ROW.matcher(page).results().toList());
  }

  private String draw(List<MatchResult> rows) {
    int bottom = TOP + LINE * rows.size();
    add("<svg xmlns='http://www.w3.org/2000/svg' width='720' height='%d'", bottom + 8);
    add(" font-family='sans-serif' font-size='11'>");
    add("<rect width='100%%' height='100%%' fill='white'/>");
    add("<text x='12' y='20' font-size='13'>Throughput against the best peer</text>");
    add("<text x='560' y='20' font-size='13' fill='%s'>&#9679; Jedis</text>", JEDIS);
    add("<text x='630' y='20' font-size='13' fill='%s'>&#9679; Lettuce</text>", LETTUCE);
    for (double tick : TICKS) {
      String shade = tick == 1 ? "#444" : "#ddd";
      String label = String.valueOf(tick).replace(".0", "");
      add("<path d='M%d %dV%d' stroke='%s'/>", x(tick), TOP - 10, bottom, shade);
      add("<text x='%d' y='%d' text-anchor='middle'>%sx</text>", x(tick), TOP - 15, label);
    }
    int y = TOP;
    for (MatchResult row : rows) {
      int jedis = x(Double.parseDouble(row.group(2)));
      int lettuce = x(Double.parseDouble(row.group(3)));
      add("<text x='12' y='%d'>%s</text>", y + 4, row.group(1));
      add("<path d='M112 %dH%d' stroke='#ddd'/>", y, Math.max(jedis, lettuce));
      add("<circle cx='%d' cy='%d' r='5' fill='%s'/>", lettuce, y, LETTUCE);
      add("<circle cx='%d' cy='%d' r='3.5' fill='%s'/>", jedis, y, JEDIS);
      y += LINE;
    }
    add("</svg>");
    return svg.toString();
  }

  private static int x(double ratio) {
    return (int) Math.round(190 + 200 * Math.log10(ratio));
  }

  @SuppressWarnings("AnnotateFormatMethod") // That annotation would be a dependency.
  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}

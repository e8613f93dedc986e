package dev.baton.bench.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A Markdown table that also lines up in a terminal: a name, figures, and a verdict. */
public final class Table {
  private final List<List<String>> rows = new ArrayList<>();

  public Table(String... headings) {
    row(headings);
  }

  public void row(String... cells) {
    rows.add(List.of(cells));
  }

  public static String count(double value) {
    return String.format(Locale.ROOT, "%,.0f", value);
  }

  public static String ratio(double value) {
    return String.format(Locale.ROOT, "%.2fx", value);
  }

  public static String percent(double fraction) {
    return String.format(Locale.ROOT, "%.0f%%", fraction * 100);
  }

  public static String time(double nanos) {
    return nanos < 1e6
        ? String.format(Locale.ROOT, "%.1f us", nanos / 1e3)
        : String.format(Locale.ROOT, "%,.1f ms", nanos / 1e6);
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    int columns = rows.get(0).size();
    for (int row = 0; row < rows.size(); row++) {
      StringBuilder rule = new StringBuilder();
      for (int column = 0; column < columns; column++) {
        boolean figure = column > 0 && column < columns - 1;
        String cell = rows.get(row).get(column);
        String gap = " ".repeat(width(column) - cell.length());
        text.append("| ").append(figure ? gap + cell : cell + gap).append(' ');
        rule.append("|-").append("-".repeat(width(column))).append(figure ? ':' : '-');
      }
      text.append("|\n").append(row == 0 ? rule + "|\n" : "");
    }
    return text.toString();
  }

  private int width(int column) {
    return rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow();
  }
}

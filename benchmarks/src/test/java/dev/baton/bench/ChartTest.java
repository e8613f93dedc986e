package dev.baton.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ChartTest {
  @Test
  void theChartShowsTheFiguresOfThePerformancePage() throws IOException {
    String drawn = Chart.of(Files.readString(Path.of("../docs/performance.md")));

    assertThat(drawn).contains(">sale<", ">limit-hot<");
    assertThat(Files.readString(Path.of("../docs/speed.svg")))
        .as("run ./bench --chart docs/performance.md > docs/speed.svg")
        .isEqualToNormalizingNewlines(drawn);
  }
}

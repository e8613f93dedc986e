package dev.baton.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

class RunOnceTest extends AppTest {
  private static final List<Long> byCron = new CopyOnWriteArrayList<>();
  private static final List<Long> byRate = new CopyOnWriteArrayList<>();
  private static final List<Long> byDelay = new CopyOnWriteArrayList<>();

  @EnableScheduling
  static class Jobs {
    @Scheduled(cron = "* * * * * *")
    @RunOnce
    public void cron() {
      byCron.add(System.currentTimeMillis());
    }

    @Scheduled(fixedRateString = "${rate:1s}")
    @RunOnce
    public void rate() {
      byRate.add(System.currentTimeMillis());
    }

    @Scheduled(fixedDelay = 1000)
    @RunOnce("delayed")
    public void delay() {
      byDelay.add(System.currentTimeMillis());
    }
  }

  @Test
  void threeProcessesRunEachFiringOnce() {
    for (int process = 0; process < 3; process++) {
      start(Jobs.class);
    }
    List<List<Long>> jobs = List.of(byCron, byRate, byDelay);
    jobs.forEach(List::clear);
    await().until(() -> jobs.stream().allMatch(runs -> runs.size() >= 5));
    // Five runs in five different seconds; three processes left alone would need under two.
    assertThat(jobs).allSatisfy(runs -> assertThat(runs.get(4) - runs.get(0)).isGreaterThan(2_500));
  }
}

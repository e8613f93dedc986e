package dev.baton.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.baton.testkit.FaultProxy;
import java.time.Clock;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.BeanNameAware;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import reactor.core.publisher.Mono;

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

  /** What the jobs of all processes have done. Each test has jobs of its own. */
  private static final List<String> runs = new CopyOnWriteArrayList<>();

  @BeforeEach
  void forgetRuns() {
    runs.clear();
  }

  @EnableScheduling
  static class Slow {
    private static final List<Long> startsAndEnds = new CopyOnWriteArrayList<>();

    @Scheduled(fixedDelay = 400)
    @RunOnce
    public void work() throws InterruptedException {
      startsAndEnds.add(System.nanoTime());
      Thread.sleep(600);
      startsAndEnds.add(System.nanoTime());
    }
  }

  static class Neighbour {
    @Scheduled(fixedDelay = 20)
    public void tick() {
      runs.add(Slow.startsAndEnds.size() % 2 == 1 ? "beside the job" : "alone");
    }
  }

  @Test
  void theDelayIsKeptAcrossProcessesAndTheIdleOnesSchedulerIsFree() {
    start(List.of(), Slow.class, Neighbour.class);
    start(List.of(), Slow.class, Neighbour.class);
    int first = Slow.startsAndEnds.size() / 2 * 2 + 1;
    await().until(() -> Slow.startsAndEnds.size() > first + 5);
    for (int end = first; end <= first + 4; end += 2) {
      assertThat(Duration.ofNanos(Slow.startsAndEnds.get(end + 1) - Slow.startsAndEnds.get(end)))
          .isGreaterThan(Duration.ofMillis(390));
    }
    assertThat(Collections.frequency(runs, "beside the job")).isGreaterThan(10);
  }

  @EnableScheduling
  static class Nightly {
    @Scheduled(cron = "0 0 3 29 2 *", zone = "IST")
    @Scheduled(cron = "0 0 3 29 2 *", zone = "GMT+8:00")
    @RunOnce
    public int settle() throws InterruptedException {
      runs.add("begin");
      Thread.sleep(100);
      runs.add("end");
      return 7;
    }
  }

  @Test
  void callsByHandRunOneAfterAnother() throws Exception {
    Nightly one = start(Nightly.class);
    FutureTask<Integer> other = new FutureTask<>(start(Nightly.class)::settle);
    new Thread(other).start();
    assertThat(one.settle() + other.get()).isEqualTo(14);
    assertThat(runs).containsExactly("begin", "end", "begin", "end");
  }

  @EnableScheduling
  static class AtStartUp {
    @Scheduled(initialDelay = 100, fixedDelay = Long.MAX_VALUE)
    @RunOnce
    public void warm() {
      runs.add("warm");
    }

    @Scheduled(initialDelay = 100)
    @RunOnce
    public Mono<Void> load() {
      return Mono.fromRunnable(() -> runs.add("load"));
    }
  }

  @Test
  void aJobAtStartUpRunsOnceInEachDeployment() {
    for (int deployments = 1; deployments <= 2; deployments++) {
      int expected = 2 * deployments;
      var processes = List.of(start(List.of(), AtStartUp.class), start(List.of(), AtStartUp.class));
      await().during(Duration.ofMillis(600)).until(() -> runs.size() == expected);
      processes.forEach(ConfigurableApplicationContext::close);
    }
    assertThat(runs).containsExactlyInAnyOrder("warm", "load", "warm", "load");
  }

  static class Sweeper implements BeanNameAware {
    private String name;

    @Override
    public void setBeanName(String name) {
      this.name = name;
    }

    @Scheduled(cron = "${cron}")
    @RunOnce
    public void sweep() {
      runs.add(name);
    }
  }

  /** The schedulers' clock is in a zone that no machine has. */
  @EnableScheduling
  static class TwoSweepers {
    static final ZoneOffset ZONE = ZoneOffset.ofHoursMinutes(7, 13);

    @Bean
    Sweeper east() {
      return new Sweeper();
    }

    @Bean
    Sweeper west() {
      return new Sweeper();
    }

    @Bean
    ThreadPoolTaskScheduler taskScheduler() {
      ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();
      scheduler.setClock(Clock.system(ZONE));
      return scheduler;
    }
  }

  @Test
  void twoBeansOfOneClassEachRunInTheSchedulersZone() {
    LocalTime now = LocalTime.now(TwoSweepers.ZONE);
    start(
        List.of("cron=* * " + now.getHour() + "," + now.plusHours(1).getHour() + " * * *"),
        TwoSweepers.class);
    await().until(() -> Collections.frequency(runs, "east") >= 3);
    assertThat(Collections.frequency(runs, "west")).isBetween(2, 4);
  }

  @EnableScheduling
  static class Ticking {
    @Scheduled(fixedRate = 250)
    @RunOnce
    public void tick() {
      runs.add("tick " + System.nanoTime() / 125_000_000);
    }

    @Scheduled(initialDelay = 100)
    @RunOnce
    public void once() {
      runs.add("once");
    }
  }

  @Test
  void afterAnOutageOnlyTheLatestFiringRuns() {
    FaultProxy network = closeLater(FaultProxy.to(redis.port()));
    network.refuse();
    start(Ticking.class, "spring.data.redis.port=" + network.port());
    await().during(Duration.ofSeconds(3)).until(runs::isEmpty);
    network.heal();
    await().until(() -> runs.contains("once") && runs.size() > 4);
    assertThat(runs)
        .containsOnlyOnce("once")
        .allSatisfy(run -> assertThat(Collections.frequency(runs, run)).isLessThan(3));
  }

  @EnableScheduling
  static class Twice {
    @Scheduled(initialDelay = 100)
    @Scheduled(initialDelay = 600)
    @RunOnce
    public void warmUp() {
      runs.add("warm-up");
    }
  }

  @Test
  void eachOneTimeScheduleOfAMethodRuns() {
    start(Twice.class);
    await().until(() -> runs.equals(List.of("warm-up", "warm-up")));
  }
}

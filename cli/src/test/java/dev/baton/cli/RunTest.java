package dev.baton.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.baton.Baton;
import dev.baton.lock.Lease;
import dev.baton.testkit.FaultProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RunTest extends Terminals {
  /**
   * Ignores TERM, and keeps writing from itself, from an orphan and from a child with an empty
   * environment. Each stops by itself after a minute.
   */
  private static final String STUBBORN =
      """
      cat > work.sh <<'END'
      trap '' TERM
      for i in $(seq 1200); do echo "$1" >> work; sleep 0.05; done
      END
      exec baton run job -- sh -c '(sh work.sh orphan &); env -i sh work.sh bare & echo "$BATON_TOKEN"; . ./work.sh' sh main
      """;

  private Baton rival;

  @BeforeEach
  void foundTheNamespace() {
    rival = connect("rival");
  }

  @Test
  void passesStreamsArgumentsTokenAndExitCodeThrough() throws Exception {
    long before;
    try (Lease lease = rival.lock("job").acquire(LONG)) {
      before = lease.token();
    }
    Running job =
        run(
            7,
            """
            echo text > file
            echo in | baton run job -- sh -c 'echo $BATON_TOKEN; cat; printf "[%s]" "$@" "${LC_ALL-none}"; echo err >&2; exit 7' \\
              sh '$HOME; *' '' '"a b"' @file --wait -- --help 库存
            """);
    List<String> lines = job.out().lines().toList();
    assertThat(Long.parseLong(lines.get(0))).isGreaterThan(before);
    assertThat(lines.subList(1, lines.size()))
        .containsExactly("in", "[$HOME; *][][\"a b\"][@file][--wait][--][--help][库存][none]");
    assertThat(job.err()).isEqualTo("err\n");
    assertThat(rival.lock("job").tryAcquire()).isPresent();
  }

  @Test
  void aBusyLockNamesItsHolderAndIsTheSameLockInAnAsciiLocale() throws Exception {
    rival.lock("库存").acquire(LONG);
    Running busy = run(75, "LC_ALL=C baton run 库存 --wait PT0.1S -- touch ran");
    assertThat(busy.err()).contains("\"库存\"", "rival on").hasLineCount(1);
    assertThat(folder.resolve("ran")).doesNotExist();
  }

  @Test
  void aNameThatTheLocaleWouldGarbleIsRefused() throws Exception {
    assertThat(run(2, "baton run \"$(printf '\\277\\342')\" -- true").err())
        .contains("not valid UTF-8");
    assumeTrue(System.getProperty("os.name").equals("Linux"));
    assertThat(run(2, "LC_ALL=C \"$JAVA_HOME/bin/java\" -jar \"$BATON_JAR\" run 库存 -- true").err())
        .contains("needs a UTF-8 locale");
  }

  @Test
  void failuresHaveTheirOwnExitCodes() throws Exception {
    assertThat(run(127, "baton run job -- no-such-program").err()).contains("no-such-program");
    assertThat(run(2, "baton run job echo --wait 5s").err()).contains("put -- before");
    assertThat(run(2, "baton run job --wait 30 -- true").err()).contains("needs a unit");
    redis.kill();
    assertThat(run(69, "baton run job -- true").err()).hasLineCount(1);
  }

  @Test
  void waitsItsTurnAndPassesSignalsOn() throws Exception {
    Lease held = rival.lock("job").acquire(LONG);
    Running job =
        start(
            """
            exec baton run job --wait 1m -- sh -c 'trap "echo usr1" USR1; trap "echo term; exit 3" TERM
              echo started; for i in $(seq 600); do sleep 0.1; done'
            """);
    eventually().until(() -> rival.locks(1).get(0).waiting() == 1);
    assertThat(job.out()).isEmpty();
    held.close();
    job.prints("started").signal("USR1");
    job.prints("usr1").signal("TERM");
    job.prints("term").ends(3);
    assertThat(rival.lock("job").tryAcquire()).isPresent();
  }

  @Test
  void aSignalWhileWaitingLeavesTheQueue() throws Exception {
    rival.lock("job").acquire(LONG);
    Running job = start("exec baton run job --wait 1m -- touch ran");
    eventually().until(() -> rival.locks(1).get(0).waiting() == 1);
    job.signal("TERM");
    job.ends(143);
    assertThat(rival.locks(1).get(0).waiting()).isZero();
  }

  @Test
  void aLostLeaseEndsTheTreeBeforeTheNextHolderStarts() throws Exception {
    FaultProxy network = closeLater(FaultProxy.to(redis.port()));
    environment.put("BATON_REDIS", network.uri());
    Running job = startStubborn();
    network.silence();
    assertStillOnceTheRivalEnters();
    assertThat(job.ends(76).err()).contains("was lost");
  }

  @Test
  void aRevokedJobIsEnded() throws Exception {
    Running job = startStubborn();
    Running release = start("baton release job --token " + job.out());
    assertStillOnceTheRivalEnters();
    assertThat(job.ends(76).err()).contains("revoked");
    release.ends(0);
  }

  @Test
  void theTreeEndsAlsoIfBatonIsKilled() throws Exception {
    environment.put("JAVA_TOOL_OPTIONS", "-Xms64m -XX:+UseG1GC");
    startStubborn().signal("KILL");
    assertStillOnceTheRivalEnters();
  }

  @Test
  void theTreeEndsAlsoIfBatonFreezes() throws Exception {
    Running job = startStubborn();
    job.signal("STOP");
    assertStillOnceTheRivalEnters();
    job.signal("CONT");
    job.ends(76);
  }

  private Running startStubborn() throws Exception {
    assumeTrue(Files.exists(Path.of("/proc/self/environ")), "orphans are found only on Linux");
    Running job = start(STUBBORN).prints("\n");
    eventually()
        .ignoreExceptions()
        .untilAsserted(() -> assertThat(work()).contains("main", "orphan", "bare"));
    return job;
  }

  private void assertStillOnceTheRivalEnters() throws Exception {
    rival.lock("job").acquire(LONG);
    int lines = work().size();
    Thread.sleep(500);
    assertThat(work().stream().skip(lines)).as("work done beside the next holder").isEmpty();
  }

  private List<String> work() throws IOException {
    return Files.readAllLines(folder.resolve("work"));
  }
}

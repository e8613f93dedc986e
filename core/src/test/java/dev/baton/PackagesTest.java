package dev.baton;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import dev.baton.engine.runtime.PoolFuture;
import dev.baton.engine.runtime.Ticker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Dependencies point one way: between packages, and between the files of each. */
class PackagesTest {
  private static final JavaClasses CORE =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages("dev.baton");

  private static final String API = "dev\\.baton(\\.(cache|id|internal|limit|lock|observe))?";

  /** Each row names only rows above it. The first four know nothing of Redis. */
  @ParameterizedTest
  @CsvSource({
    "runtime,    ''",
    "store,      runtime",
    "state,      runtime store",
    "lock,       runtime store state",
    "connection, runtime redis",
    "pipeline,   runtime redis connection",
    "topology,   runtime redis connection pipeline",
    "pubsub,     runtime redis topology",
    "command,    runtime redis connection pipeline topology",
    "table,      runtime redis connection pipeline topology pubsub command store",
    "limit,      runtime connection pipeline topology command",
    "inspect,    runtime redis connection topology command store table",
    "job,        runtime store table lock",
    "id,         runtime store table lock",
    "cache,      runtime connection pipeline topology command store lock",
    "bridge,     runtime connection topology command store state lock",
  })
  void aPackageUsesOnlyThoseBeneathIt(String name, String beneath) {
    String allowed =
        "java\\..*|org\\.jspecify\\..*|%s|dev\\.baton\\.(engine\\.)?(%s)"
            .formatted(API, (name + " " + beneath).strip().replace(' ', '|'));

    classes()
        .that()
        .resideInAPackage("dev.baton.engine." + name)
        .should()
        .onlyDependOnClassesThat(
            describe("are beneath it", type -> type.getPackageName().matches(allowed)))
        .check(CORE);
  }

  @Test
  void noTwoFilesOfTheEngineDependOnEachOther() {
    SliceAssignment byFile =
        new SliceAssignment() {
          @Override
          public SliceIdentifier getIdentifierOf(JavaClass type) {
            return type.getPackageName().startsWith("dev.baton.engine")
                ? SliceIdentifier.of(type.getName().replaceFirst("\\$.*", ""))
                : SliceIdentifier.ignore();
          }

          @Override
          public String getDescription() {
            return "files";
          }
        };

    slices().assignedFrom(byFile).should().beFreeOfCycles().check(CORE);
  }

  @Test
  void onlyTheTickerReadsTheClockOrWaitsForAFuture() {
    noClasses()
        .that()
        .doNotBelongToAnyOf(Ticker.class, PoolFuture.class)
        .should()
        .accessTargetWhere(
            describe(
                "reads the clock, or waits",
                access ->
                    access
                        .getTarget()
                        .getFullName()
                        .matches(".*(System\\.nanoTime|Future\\.get)\\(.*")))
        .check(CORE);
  }

  /** But for the generators of {@code Snowflake.of}, which promises one for each JVM. */
  @Test
  void nothingThatChangesIsSharedByTheJvm() {
    fields()
        .that()
        .areStatic()
        .and()
        .doNotHaveFullName("dev.baton.engine.id.FixedSnowflake.MADE")
        .should()
        .beFinal()
        .andShould()
        .notHaveRawType(
            describe(
                "a mutable type",
                type -> type.getName().matches(".*(\\.Atomic|Concurrent|ThreadLocal).*")))
        .check(CORE);
  }

  @Test
  void noOtherModuleReachesIntoTheEngine() throws IOException {
    Path root = Path.of("..");
    List<Path> sources;
    try (Stream<Path> files = Files.walk(root)) {
      sources =
          files
              .filter(file -> file.toString().matches(".*src.main.*\\.java"))
              .filter(file -> !file.startsWith(root.resolve("core")))
              .toList();
    }

    assertThat(sources)
        .isNotEmpty()
        .allSatisfy(file -> assertThat(file).content().doesNotContain("dev.baton.engine"));
  }
}

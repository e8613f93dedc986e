package dev.baton.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the README and docs/ to the code. */
class ManualTest {
  private static final Path ROOT = Path.of("..");
  private static final Pattern SNIPPET = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
  private static final Pattern LINK = Pattern.compile("]\\((?!https?:|#)([^)#]+)");

  static List<Path> pages() throws IOException {
    List<Path> pages = new ArrayList<>(files(ROOT.resolve("docs"), ".md"));
    pages.add(ROOT.resolve("README.md"));
    return pages;
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everySnippetIsCodeThatTheTestsRun(Path page) throws IOException {
    StringBuilder tested = new StringBuilder();
    for (Path source : files(ROOT, ".java")) {
      if (source.toString().matches(".*(src.test|examples).*")) {
        tested.append(essence(Files.readString(source)));
      }
    }
    List<String> untested = new ArrayList<>();
    for (Matcher snippet = SNIPPET.matcher(Files.readString(page)); snippet.find(); ) {
      if (tested.indexOf(essence(snippet.group(1))) < 0) {
        untested.add(snippet.group(1));
      }
    }
    assertThat(untested).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyLinkLeadsToAFile(Path page) throws IOException {
    assertThat(LINK.matcher(Files.readString(page)).results())
        .allSatisfy(link -> assertThat(page.resolveSibling(link.group(1))).exists());
  }

  /** Without layout, comments or the address of Redis, which in a test is on a free port. */
  private static String essence(String code) {
    return code.replace("\"redis://127.0.0.1:6379\"", "uri").replaceAll("\\s// .*|\\s", "");
  }

  private static List<Path> files(Path root, String ending) throws IOException {
    try (Stream<Path> all = Files.walk(root)) {
      return all.filter(path -> path.toString().endsWith(ending)).toList();
    }
  }
}

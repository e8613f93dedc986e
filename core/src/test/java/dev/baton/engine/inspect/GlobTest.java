package dev.baton.engine.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class GlobTest {
  private static final int[] ALPHABET = "aab*?[\\.\n票😀".codePoints().toArray();

  @Test
  void agreesWithTheDefinition() {
    Random random = new Random(1);
    int matched = 0;
    for (int i = 0; i < 50_000; i++) {
      int[] pattern = text(random);
      int[] name = text(random);
      boolean expected = matches(pattern, 0, name, 0);
      matched += expected ? 1 : 0;
      assertThat(new Glob(string(pattern)).matches(string(name)))
          .as("%s on %s", string(pattern), string(name))
          .isEqualTo(expected);
    }
    assertThat(matched).isGreaterThan(1000);
  }

  @Test
  @Timeout(5)
  void manyStarsDoNotBacktrack() {
    assertThat(new Glob("*a".repeat(100) + "*b").matches("a".repeat(1000))).isFalse();
  }

  private static int[] text(Random random) {
    return random.ints(1 + random.nextInt(5), 0, ALPHABET.length).map(i -> ALPHABET[i]).toArray();
  }

  private static String string(int[] codePoints) {
    return new String(codePoints, 0, codePoints.length);
  }

  private static boolean matches(int[] pattern, int p, int[] name, int n) {
    if (p == pattern.length) {
      return n == name.length;
    } else if (pattern[p] == '*') {
      return matches(pattern, p + 1, name, n)
          || (n < name.length && matches(pattern, p, name, n + 1));
    }
    return n < name.length
        && (pattern[p] == '?' || pattern[p] == name[n])
        && matches(pattern, p + 1, name, n + 1);
  }
}

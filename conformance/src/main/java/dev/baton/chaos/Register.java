package dev.baton.chaos;

import java.nio.file.Path;
import java.util.OptionalLong;

/**
 * A number that refuses a token lower than one it has seen, as a fenced database row does. It is a
 * pointer to an immutable cell and takes no lock, so a frozen or killed worker blocks nobody.
 */
final class Register {
  private static final int CURRENT = 0;
  private static final int ALLOCATED = 8;

  private static final int TOKEN = 16;
  private static final int VALUE = 24;
  private static final int CELL_BYTES = 16;

  private final SharedFile file;

  Register(Path directory, String name) {
    file = new SharedFile(directory.resolve(name + ".register"));
  }

  /** Raises the fence to {@code token} and returns the number. Empty if the token is refused. */
  OptionalLong read(long token) {
    return update(token, OptionalLong.empty());
  }

  boolean write(long token, long value) {
    return update(token, OptionalLong.of(value)).isPresent();
  }

  private OptionalLong update(long token, OptionalLong replacement) {
    int next = Math.toIntExact(file.getAndAdd(ALLOCATED, CELL_BYTES) + CELL_BYTES);
    file.set(next + TOKEN, token);
    while (true) {
      int current = (int) file.get(CURRENT);
      if (token < file.get(current + TOKEN)) {
        return OptionalLong.empty();
      }
      long value = replacement.orElse(file.get(current + VALUE));
      file.set(next + VALUE, value);
      if (file.compareAndSet(CURRENT, current, next)) {
        return OptionalLong.of(value);
      }
    }
  }
}

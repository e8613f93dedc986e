package dev.baton.id;

import java.util.List;

/**
 * Numbers such as {@code 20270101-000123}, which start again at 1 each day. The date is by Redis's
 * clock, so all processes agree on it. Thread-safe; it waits and fails as an {@link IdGenerator}.
 */
public interface DailyNumbers {
  default String next() {
    return next(1).get(0);
  }

  /** Returns up to a million consecutive numbers of one day. */
  List<String> next(int count);
}

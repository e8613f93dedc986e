package dev.baton.chaos;

import java.util.List;

/** A promise that a history can break. */
interface Invariant {
  /** One sentence for each breach, with its evidence. */
  List<String> violations(History history);
}

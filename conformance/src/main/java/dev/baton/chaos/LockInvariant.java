package dev.baton.chaos;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What an exclusive lock promises, for each name. */
enum LockInvariant implements Invariant {
  NO_OVERLAP(Holder.HOLDS) {
    @Override
    void check(List<Event> holds, List<String> violations) {
      Event latest = holds.get(0);
      for (Event hold : holds.subList(1, holds.size())) {
        if (hold.fromNanos() < latest.untilNanos()) {
          violations.add("two holders: " + latest + " and " + hold);
        }
        if (hold.untilNanos() > latest.untilNanos()) {
          latest = hold;
        }
      }
    }
  },

  TOKENS_RISE(Holder.HOLDS) {
    @Override
    void check(List<Event> holds, List<String> violations) {
      for (int i = 1; i < holds.size(); i++) {
        if (holds.get(i).value() <= holds.get(i - 1).value()) {
          violations.add("token did not rise: " + holds.get(i - 1) + " then " + holds.get(i));
        }
      }
    }
  },

  /** Every write adds one to what it read, so a number that is written twice has undone a write. */
  NO_LOST_WRITE(Holder.WRITES) {
    @Override
    void check(List<Event> writes, List<String> violations) {
      Map<Long, Event> byValue = new HashMap<>();
      for (Event write : writes) {
        Event earlier = byValue.put(write.value(), write);
        if (earlier != null) {
          violations.add("lost write: " + earlier + " and " + write);
        }
      }
    }
  };

  private final String kind;

  LockInvariant(String kind) {
    this.kind = kind;
  }

  abstract void check(List<Event> eventsOfOneName, List<String> violations);

  @Override
  public List<String> violations(History history) {
    List<String> violations = new ArrayList<>();
    history.bySubject(kind).values().forEach(events -> check(events, violations));
    return violations;
  }
}

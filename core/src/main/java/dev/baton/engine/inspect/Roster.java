package dev.baton.engine.inspect;

import static dev.baton.engine.inspect.Questions.duration;
import static dev.baton.engine.inspect.Questions.piece;
import static dev.baton.engine.inspect.Questions.text;

import dev.baton.engine.table.Crowd;
import dev.baton.engine.table.Terms;
import dev.baton.engine.table.Who;
import dev.baton.observe.ClientInfo;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The members of one shard, each fetched once, when one reading first meets it. */
final class Roster {
  private static final int PER_CALL = 50;

  record Member(ClientInfo client, Duration reportAge, Map<String, Crowd> crowds) {}

  private final Questions questions;
  private final int shard;
  private final Map<Long, Member> members = new HashMap<>();

  Roster(Questions questions, int shard) {
    this.questions = questions;
    this.shard = shard;
  }

  void fetch(Collection<Long> identities) {
    List<Long> unknown = identities.stream().filter(id -> !members.containsKey(id)).toList();
    for (int from = 0; from < unknown.size(); from += PER_CALL) {
      List<Long> some = unknown.subList(from, Math.min(unknown.size(), from + PER_CALL));
      ByteBuffer packed = ByteBuffer.allocate(some.size() * Long.BYTES);
      some.forEach(packed::putLong);
      ByteBuffer answer = questions.ask(shard, 'M', packed.array());
      while (answer.hasRemaining()) {
        members.put(answer.getLong(), read(answer));
      }
    }
  }

  /** Null if it has gone since it was named. */
  @Nullable Member find(long identity) {
    return members.get(identity);
  }

  Collection<Member> all() {
    return members.values();
  }

  private static Member read(ByteBuffer answer) {
    Duration silence = duration(answer);
    Duration lease = duration(answer);
    String id = Terms.clientOf(text(piece(answer)));
    Who who = Who.read(text(piece(answer)), piece(answer));
    return new Member(
        new ClientInfo(id, who.label(), who.application(), who.host(), who.pid(), lease, silence),
        duration(answer),
        Crowd.readAll(piece(answer)));
  }
}

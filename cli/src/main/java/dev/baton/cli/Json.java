package dev.baton.cli;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import dev.baton.BatonException;
import dev.baton.RedisUnavailableException;
import dev.baton.internal.Messages;
import dev.baton.observe.ClientInfo;
import dev.baton.observe.LockInfo;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** What scripts and the page read. Tokens and IDs are strings, as JavaScript would round them. */
final class Json {
  private static final Gson GSON = new GsonBuilder().disableHtmlEscaping().create();

  private Json() {}

  /** On one line. Beyond what JSON demands, it escapes all that could drive a terminal. */
  static String write(Object value) {
    return Messages.plain(GSON.toJson(value));
  }

  static void print(Object value) {
    Terminal.OUT.println(write(value));
  }

  static Map<String, Object> object(Object... namesAndValues) {
    Map<String, Object> object = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      object.put((String) namesAndValues[i], namesAndValues[i + 1]);
    }
    return object;
  }

  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** In place of a reading. */
  static Map<String, Object> failure(BatonException cause) {
    String state = cause instanceof RedisUnavailableException ? "down" : "refused";
    return object("state", state, "error", String.valueOf(cause.getMessage()));
  }

  static Map<String, Object> of(ClientInfo client) {
    return object(
        "id", client.id(),
        "application", client.application(),
        "host", client.host(),
        "pid", client.pid(),
        "leaseMillis", client.lease().toMillis(),
        "silenceMillis", client.silence().toMillis());
  }

  static Map<String, Object> of(LockInfo lock) {
    return object(
        "name", lock.name(),
        "kind", word(lock.kind()),
        "holders", lock.holders().stream().map(Json::of).toList(),
        "waiting", lock.waiting(),
        "queue", lock.queue().stream().map(Json::of).toList());
  }

  private static Map<String, Object> of(LockInfo.Holder holder) {
    return object(
        "client", of(holder.client()),
        "ageMillis", holder.age().toMillis(),
        "token", Long.toString(holder.token()),
        "shared", holder.shared());
  }

  private static Map<String, Object> of(LockInfo.Waiters waiters) {
    return object("client", of(waiters.client()), "count", waiters.count());
  }
}

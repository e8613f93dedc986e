package dev.baton.engine.limit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.engine.limit.LimitCodec.Answer;
import dev.baton.limit.Rate;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;
import redis.clients.jedis.Jedis;

/** One caller's key under the real script on a real Redis. Time, and so expiry, is the test's. */
final class SteppedLimit {
  private static final byte[] KEY = "caller".getBytes(UTF_8);
  private static final String BEFORE =
      """
      local micros, life, real = tonumber(ARGV[2]), -1, redis
      local redis = { call = function(command, ...)
        if command == 'TIME' then return { 0, micros } end
        if command ~= 'SET' then return real.call(command, ...) end
        local key, value, _, millis = ...
        life = tonumber(millis)
        return real.call('SET', key, value)
      end }
      local function script()
      """;
  private static final String AFTER = "\nend\nlocal reply = script()\nreturn { reply, life }";

  long nowMicros = 1_800_000_000_000_000L;

  private final Jedis jedis;
  private final byte[] sha;
  private long expiryMicros;

  SteppedLimit(Jedis jedis) throws IOException {
    this.jedis = jedis;
    StringBuilder source = new StringBuilder(BEFORE);
    for (String file : Limits.FILES) {
      try (InputStream in = Limits.class.getResourceAsStream(file)) {
        source.append(new String(in.readAllBytes(), UTF_8));
      }
    }
    sha = jedis.scriptLoad((source + AFTER).getBytes(UTF_8));
  }

  Answer take(long permits, Rate... rates) {
    return run(LimitCodec.TAKE, permits, rates);
  }

  Answer run(char verb, long permits, Rate... rates) {
    if (nowMicros >= expiryMicros) {
      forget();
    }
    byte[] operation = new LimitCodec(List.of(rates)).operation(verb, permits, 0);
    List<?> reply =
        (List<?>) jedis.evalsha(sha, 1, KEY, operation, Long.toString(nowMicros).getBytes(UTF_8));
    if (reply.get(1) instanceof Long millis && millis >= 0) {
      expiryMicros = nowMicros + 1000 * millis;
    }
    return Answer.read(ByteBuffer.wrap((byte[]) reply.get(0)).position(4).slice());
  }

  void forget() {
    jedis.del(KEY);
  }

  long timeToLiveMicros() {
    return expiryMicros - nowMicros;
  }

  byte[] stored() {
    return jedis.get(KEY);
  }

  long storedBytes() {
    return jedis.strlen(KEY);
  }
}

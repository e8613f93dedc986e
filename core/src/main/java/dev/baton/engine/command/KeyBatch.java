package dev.baton.engine.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.BatonException;
import dev.baton.engine.connection.PlainCommands;
import dev.baton.engine.connection.Script;
import dev.baton.engine.connection.ScriptCall;
import dev.baton.internal.Messages;
import dev.baton.redis.Address;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One call for many {@link KeyCommand}s.
 *
 * <p>The script gets each command's key in KEYS and its operation in ARGV. It returns one string:
 * for each command, a 4-byte length and an answer. An answer that starts with "!" is an error for
 * that command alone. If any commands were merged, a further argument has a byte for each key: how
 * many more commands it stands for. With no script, the keys are read with a plain MGET, and an
 * answer is the value, or empty.
 */
abstract class KeyBatch implements ScriptCall {
  final List<KeyCommand> commands;
  private final @Nullable Script script;
  private final List<KeyCommand> distinct;
  private final byte[] repeats;

  KeyBatch(@Nullable Script script, List<KeyCommand> commands) {
    this.script = script;
    this.commands = commands;
    this.distinct = new ArrayList<>(commands.size());
    this.repeats = new byte[commands.size()];
    for (int i = 0; i < commands.size(); i++) {
      if (i > 0 && commands.get(i).repeats(commands.get(i - 1))) {
        repeats[distinct.size() - 1]++;
      } else {
        distinct.add(commands.get(i));
      }
    }
  }

  /** The commands are about to get their answers. */
  abstract void answered();

  @Override
  public @Nullable Script script() {
    return script;
  }

  @Override
  public int keyCount() {
    return distinct.size();
  }

  @Override
  public List<byte[]> words() {
    List<byte[]> words = new ArrayList<>(2 * distinct.size() + 1);
    distinct.forEach(command -> words.add(command.key));
    distinct.forEach(command -> words.add(command.operation));
    if (distinct.size() < commands.size()) {
      words.add(repeats);
    }
    return words;
  }

  @Override
  public void answered(byte[] reply, Address node) {
    answered();
    ByteBuffer in = ByteBuffer.wrap(reply);
    for (KeyCommand command : commands) {
      ByteBuffer answer = PlainCommands.sized(in);
      if (answer.hasRemaining() && answer.get(0) == '!') {
        String key = Messages.quoted(new String(command.key, UTF_8));
        command.answer.completeExceptionally(
            new BatonException("the key " + key + " " + UTF_8.decode(answer.position(1))));
      } else {
        command.onAnswer.accept(answer);
        command.answer.complete(answer);
      }
    }
  }

  @Override
  public void answered(List<?> values) {
    answered();
    for (int i = 0; i < commands.size(); i++) {
      byte[] value = values.get(i) instanceof byte[] found ? found : new byte[0];
      commands.get(i).answer.complete(ByteBuffer.wrap(value));
    }
  }
}

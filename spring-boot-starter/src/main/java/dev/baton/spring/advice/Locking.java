package dev.baton.spring.advice;

import dev.baton.Baton;
import dev.baton.internal.Durations;
import dev.baton.internal.Messages;
import dev.baton.lock.DistributedLock;
import dev.baton.spring.WithLock;
import dev.baton.spring.WithLock.Mode;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.MergedAnnotation;

/** {@link WithLock} on one method. */
final class Locking implements Interceptor {
  private final AdviceContext app;
  private final List<Template> templates;
  private final Mode mode;
  private final LockedMethod method;

  Locking(GuardedMethod guarded, AdviceContext app) {
    MergedAnnotation<WithLock> found = guarded.find(WithLock.class);
    WithLock annotation = found.synthesize();
    Parameters parameters = new Parameters(guarded, found);
    this.app = app;
    this.mode = annotation.mode();
    this.templates =
        Stream.of(annotation.value())
            .map(
                name ->
                    new Template(
                        app.resolve(name), parameters, app.beans(), mode == Mode.EXCLUSIVE))
            .toList();
    Duration wait =
        annotation.waitFor().isEmpty()
            ? app.defaultWait()
            : Durations.parse(app.resolve(annotation.waitFor()));
    if (wait.isNegative()) {
      throw new IllegalArgumentException(
          "waitFor must not be negative, but was " + Messages.duration(wait));
    } else if (templates.isEmpty() || (templates.size() > 1 && mode != Mode.EXCLUSIVE)) {
      throw new IllegalArgumentException("give it one name, or several with the mode EXCLUSIVE");
    }
    String kind = mode == Mode.READ || mode == Mode.WRITE ? "read-write lock" : "lock";
    this.method = new LockedMethod(guarded, app, wait, kind, mode != Mode.READ);
  }

  boolean isConstant() {
    return templates.stream().allMatch(Template::isConstant);
  }

  @Override
  public @Nullable Object around(Call call) throws Exception {
    List<String> names =
        templates.size() == 1
            ? templates.get(0).fill(call.arguments())
            : templates.stream().flatMap(each -> each.fill(call.arguments()).stream()).toList();
    return method.run(call, lock(names), names, () -> null);
  }

  private DistributedLock lock(List<String> names) {
    Baton baton = app.baton().get();
    return switch (mode) {
      case EXCLUSIVE ->
          names.size() == 1
              ? baton.lock(names.get(0), app.locks())
              : baton.lockAll(names, app.locks());
      case FAIR -> baton.fairLock(names.get(0), app.locks());
      case READ -> baton.readWriteLock(names.get(0), app.locks()).read();
      case WRITE -> baton.readWriteLock(names.get(0), app.locks()).write();
    };
  }
}

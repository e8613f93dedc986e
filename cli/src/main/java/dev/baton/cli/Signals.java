package dev.baton.cli;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.function.IntConsumer;

/** POSIX signals, by name. */
final class Signals {
  private Signals() {}

  /**
   * The handler gets the signal's number. This goes through reflection because javac warns of any
   * use of sun.misc.Signal, though the JDK supports it and has nothing in its place.
   */
  static void handle(String name, IntConsumer handler) {
    try {
      Class<?> signalType = Class.forName("sun.misc.Signal");
      Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
      Object signal = signalType.getConstructor(String.class).newInstance(name);
      int number = (int) signalType.getMethod("getNumber").invoke(signal);
      Object proxy =
          Proxy.newProxyInstance(
              Signals.class.getClassLoader(),
              new Class<?>[] {handlerType},
              (self, method, arguments) -> {
                handler.accept(number);
                return null;
              });
      signalType.getMethod("handle", signalType, handlerType).invoke(null, signal, proxy);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("this JVM cannot handle SIG" + name, e);
    }
  }

  /** Java itself sends only TERM and KILL, and small images have no kill but the shell's. */
  static void send(String name, Process process) {
    try {
      if (process.isAlive()) {
        new ProcessBuilder("/bin/sh", "-c", "kill -s " + name + " " + process.pid()).start();
      }
    } catch (IOException e) {
      Terminal.complain("could not pass on SIG" + name + ": " + e.getMessage());
    }
  }
}

package dev.baton.chaos;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One worker's events. An entry's length is written last, so a kill leaves no half of one. */
final class Journal {
  private static final int LENGTH = 0;
  private static final int FROM = 8;
  private static final int UNTIL = 16;
  private static final int VALUE = 24;
  private static final int COUNT = 32;
  private static final int LABEL = 40;
  private static final int ENTRY_BYTES = 72;

  private final SharedFile file;
  private final String worker;
  private final Map<String, String[]> labels = new HashMap<>();
  private int written;
  private int read;

  Journal(Path directory, String worker) {
    this.file = new SharedFile(directory.resolve(worker + ".journal"));
    this.worker = worker;
  }

  /** Records an event that begins and ends at {@code nanos}, and returns its entry. */
  int add(String kind, String subject, long nanos, long value) {
    return add(kind, subject, nanos, value, 1);
  }

  synchronized int add(String kind, String subject, long nanos, long value, long count) {
    String label = kind + "/" + subject;
    if (label.length() > ENTRY_BYTES - LABEL) {
      throw new IllegalArgumentException("kind and subject are too long: " + label);
    }
    int entry = written;
    file.set(entry + FROM, nanos);
    file.set(entry + UNTIL, nanos);
    file.set(entry + VALUE, value);
    file.set(entry + COUNT, count);
    file.setText(entry + LABEL, label);
    file.set(entry + LENGTH, label.length());
    // Last, so that an OutOfMemoryError above leaves no gap, at which a reader would stop.
    written += ENTRY_BYTES;
    return entry;
  }

  void extend(int entry, long untilNanos) {
    file.set(entry + UNTIL, untilNanos);
  }

  /** The events that this object has not yet returned, as they stand now. */
  List<Event> readOn() {
    List<Event> events = new ArrayList<>();
    for (; file.get(read + LENGTH) != 0; read += ENTRY_BYTES) {
      String text = file.text(read + LABEL, (int) file.get(read + LENGTH));
      String[] label = labels.computeIfAbsent(text, both -> both.split("/", 2));
      events.add(
          new Event(
              label[0],
              label[1],
              worker,
              file.get(read + FROM),
              file.get(read + UNTIL),
              file.get(read + VALUE),
              file.get(read + COUNT)));
    }
    return events;
  }
}

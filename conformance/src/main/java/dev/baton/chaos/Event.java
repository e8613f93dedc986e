package dev.baton.chaos;

/**
 * Something that a worker saw. Times are {@link System#nanoTime}, which all JVMs of a machine
 * share.
 *
 * @param kind a plural, such as "holds", under which the report counts it
 * @param subject what it happened to, such as the name of a lock
 * @param value what the kind makes of it, such as a token
 * @param count how many things it stands for, such as a run of IDs
 */
record Event(
    String kind,
    String subject,
    String worker,
    long fromNanos,
    long untilNanos,
    long value,
    long count) {}

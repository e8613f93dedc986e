package dev.baton.observe;

import java.time.Duration;

/**
 * One connected {@code Baton}.
 *
 * @param id tells it from every other, for as long as it is open
 * @param label how messages name it
 * @param application empty if it gave neither an application nor a label
 * @param silence since Redis last heard from it. An idle client speaks at least every third of its
 *     lease, and a silent one loses its locks at the end of it
 */
public record ClientInfo(
    String id,
    String label,
    String application,
    String host,
    long pid,
    Duration lease,
    Duration silence) {}

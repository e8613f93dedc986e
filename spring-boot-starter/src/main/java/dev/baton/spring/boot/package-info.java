/** The auto-configuration. Only the settings are API. */
@NullMarked
package dev.baton.spring.boot;

import org.jspecify.annotations.NullMarked;

package cepplanner.runtime;

import java.util.Set;

/**
 * What the rules of the whole project do with the fields of one class. A field in neither set may
 * be read.
 *
 * @param named those that a rule reads by name, and none sets
 * @param unread those whose values no rule can tell
 */
record Reads(Set<String> named, Set<String> unread) {
  static final Reads UNKNOWN = new Reads(Set.of(), Set.of());
}

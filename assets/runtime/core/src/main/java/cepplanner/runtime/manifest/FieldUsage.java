package cepplanner.runtime.manifest;

import java.util.Set;

/**
 * What the rules of the whole project do with the fields of one class. A field in neither set may
 * be read.
 *
 * @param named those that a rule reads by name, and none sets
 * @param unread those whose values no rule can tell
 */
public record FieldUsage(Set<String> named, Set<String> unread) {
  public static final FieldUsage UNKNOWN = new FieldUsage(Set.of(), Set.of());
}

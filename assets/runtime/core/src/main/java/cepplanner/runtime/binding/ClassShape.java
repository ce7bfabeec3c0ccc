package cepplanner.runtime.binding;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.jsontype.TypeDeserializer;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/**
 * What Jackson builds a class from.
 *
 * @param properties none if the class reads its record by itself
 * @param isOpen whether it takes keys that are no property's, as with an any-setter
 * @param subtypes how a record chooses among its subclasses, or null
 * @param sole the parameter that a bare value fills, or null
 */
public record ClassShape(
    JavaType type,
    List<Property> properties,
    boolean isOpen,
    TypeDeserializer subtypes,
    Property sole,
    KeyMatcher spellings) {

  /** The class that a record chooses, with the object that holds its fields. */
  public record Choice(ClassShape shape, ObjectNode fields) {}

  /** The one that this path is, or starts with; null if there is none. Java's names come first. */
  Property leading(String path) {
    for (String start = path; ; start = start.substring(0, start.lastIndexOf('.'))) {
      String name = start;
      var found =
          properties.stream()
              .filter(each -> each.field().equals(name))
              .findFirst()
              .or(() -> spellings.named(name));
      if (found.isPresent() || !start.contains(".")) {
        return found.orElse(null);
      }
    }
  }

  /** There is one for each class, and comparing their parts would be slow. */
  @Override
  public boolean equals(Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(this);
  }
}

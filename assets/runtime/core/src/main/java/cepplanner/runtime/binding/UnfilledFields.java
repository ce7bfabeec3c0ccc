package cepplanner.runtime.binding;

import cepplanner.runtime.binding.ClassShape.Choice;
import cepplanner.runtime.binding.Property.Trait;
import cepplanner.runtime.errors.RunFailure;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Finds the fields that rules read and that no record of one source fills. They are most likely
 * spelt otherwise there, and null equals null in a join.
 */
public final class UnfilledFields {
  /** A topic has no end, so it is judged by so many records. */
  private static final int ENOUGH = 1000;

  /** Classes that hold each other have paths without number. */
  private static final int MOST_PATHS = 500;

  private final String source;
  private final boolean ends;
  private final Consumer<String> warnings;
  private final Map<ClassShape, Open> byClass = new LinkedHashMap<>();

  private static final class Open {
    final List<FieldPath> paths = new ArrayList<>();
    long records;
  }

  public UnfilledFields(String source, boolean ends, Consumer<String> warnings) {
    this.source = source;
    this.ends = ends;
    this.warnings = warnings;
  }

  /** Whether no further record of this class need be noted. */
  public boolean isSettled(ClassShape shape) {
    Open open = byClass.get(shape);
    return open != null && open.paths.isEmpty();
  }

  public void note(Choice record, StreamType stream, Object fact) {
    ClassShape shape = record.shape();
    Open open = byClass.get(shape);
    if (open == null) {
      open = new Open();
      byClass.put(shape, open);
      addNamed(shape, shape, "", stream.binder.shapes, new HashSet<>(), open.paths);
    }
    if (!open.paths.isEmpty()) {
      open.paths.removeIf(
          path -> path.in(record.fields()) != null || ScalarCoercion.isFilled(path.read(fact)));
      if (++open.records == ENOUGH && !ends) {
        report(shape, open);
      }
    }
  }

  private static void addNamed(
      ClassShape root,
      ClassShape at,
      String prefix,
      ClassShapes shapes,
      Set<ClassShape> around,
      List<FieldPath> out) {
    if (!around.add(at)) {
      return;
    }
    for (Property property : at.properties()) {
      if (property.is(Trait.NAMED) && !property.is(Trait.INITIALISED) && out.size() < MOST_PATHS) {
        String path = prefix + property.field();
        out.add(new FieldPath(path, root, shapes));
        if (!property.is(Trait.CUSTOM)) {
          addNamed(root, shapes.of(property.type()), path + ".", shapes, around, out);
        }
      }
    }
    around.remove(at);
  }

  /** At the end of the source. */
  public void report() {
    byClass.forEach(this::report);
  }

  private void report(ClassShape shape, Open open) {
    List<String> all = open.paths.stream().map(FieldPath::toString).toList();
    String outermost =
        all.stream()
            .filter(path -> all.stream().noneMatch(other -> path.startsWith(other + ".")))
            .map(path -> "`" + path + "`")
            .collect(Collectors.joining(", "));
    open.paths.clear();
    if (!all.isEmpty()) {
      String what =
          "rules read %s of %s, which no record fills"
              .formatted(outermost, shape.type().getRawClass().getSimpleName());
      String help = "name its key or column as the field, or give the field a @JsonAlias";
      warnings.accept(RunFailure.message("warning", "unfilled-field", what, source, help));
    }
  }
}

package cepplanner.runtime.manifest;

import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The manifest's filters and shards.
 *
 * @param routes by stream; every session that reads a stream without one gets all of it
 * @param shards by session
 * @param keys what a rule in a shard inserts or changes must have a key of that shard
 * @param justifying the rules that insert logically
 */
public record Routing(
    Map<String, Route> routes,
    Map<String, Range> shards,
    List<Manifest.KeyField> keys,
    Set<String> justifying) {
  static final Routing NONE = new Routing(Map.of(), Map.of(), List.of(), Set.of());

  /**
   * @param fields the simple name of each field's class, as far as the planner knew it
   * @param readers by rule, the simple names of the classes as which it is known to read the stream
   */
  public record Route(
      Map<String, String> fields,
      List<Target> targets,
      Node tree,
      Map<String, Set<String>> readers) {}

  /**
   * With a key, the one of the sessions whose range holds it; if `spread`, any one of them;
   * otherwise all.
   */
  public record Target(List<Integer> sessions, String key, boolean spread) {}

  /**
   * A leaf, or a question about a field: a text has `listed` and `other`, and a number goes to the
   * part whose index is the count of cuts at or below it.
   *
   * @param to all the targets at or below this node
   */
  public record Node(
      List<Integer> to,
      String field,
      Map<String, Node> listed,
      Node other,
      List<Double> cuts,
      List<Node> parts) {}

  public record Range(int index, int count) {}

  /** Whether a stream is filtered or sharded without regard to a rule's pattern of this type. */
  public boolean overlooks(String rule, String stream, String type) {
    Route route = routes.get(stream);
    String dotted = "." + type.replace('$', '.');
    return route != null
        && route.readers().getOrDefault(rule, Set.of()).stream()
            .noneMatch(known -> dotted.endsWith("." + known.replace('$', '.')));
  }

  /**
   * Java's hash of the key's text, mixed as in MurmurHash3, and cut into equal ranges. The planner
   * does the same.
   */
  public static int shardOf(Object key, int count) {
    int hash = keyText(key).hashCode();
    hash = (hash ^ (hash >>> 16)) * 0x85ebca6b;
    hash = (hash ^ (hash >>> 13)) * 0xc2b2ae35;
    return (int) ((Integer.toUnsignedLong(hash ^ (hash >>> 16)) * count) >>> 32);
  }

  /** Drools' index takes a missing number for 0. */
  public static String keyText(Object key) {
    return key == null ? "0" : text(key);
  }

  /** A field's value as the manifest writes it. */
  public static String text(Object value) {
    return value instanceof Enum<?> constant ? constant.name() : value.toString();
  }
}

package cepplanner.runtime.binding;

import cepplanner.runtime.errors.BadRecord;

/** The values of a record that {@link FlatRecords} has read. It stands in for its object. */
public final class FlatRecord {
  final FlatRecords reader;
  final byte[] json;

  /** By the reader's numbers for the fields; null where the record has none. */
  final Object[] values;

  /** The numbers of its fields, in the order of its keys. */
  final int[] order;

  int count;

  FlatRecord(FlatRecords reader, byte[] json, int fields) {
    this.reader = reader;
    this.json = json;
    values = new Object[fields];
    order = new int[fields];
  }

  /** What the getter would give of its object. */
  Object read(Getter getter) {
    Object value = reader.valueOf(this, getter);
    return value != null ? value : getter.readOrNull(object());
  }

  /** The object of an event's `fact`, which may be one already. */
  public static Object objectOf(Object fact) {
    return fact instanceof FlatRecord record ? record.object() : fact;
  }

  private Object object() {
    try {
      return reader.stream.newFact(json);
    } catch (BadRecord e) {
      throw new IllegalStateException("a declared class takes any values of its types", e);
    }
  }
}

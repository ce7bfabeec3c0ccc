package cepplanner.runtime.job;

import java.io.Serializable;

/**
 * Readers that an engine places as one component: all of a run's, or each on its own.
 *
 * @param suffix of the component's id
 * @param first the index of its first reader
 */
public record ReaderGroup(String suffix, int first, int count) implements Serializable {
  private static final String ID = "cep-sources";

  static ReaderGroup all(int count) {
    return new ReaderGroup("", 0, count);
  }

  static ReaderGroup only(int index) {
    return new ReaderGroup("-" + (index + 1), index, 1);
  }

  /** The index of the reader that is alone in this component, or -1. */
  public static int indexOf(String id) {
    return id.matches(ID + "-\\d{1,6}") ? Integer.parseInt(id.substring(ID.length() + 1)) - 1 : -1;
  }

  /** No rules task has a hyphen in its id. */
  public String id() {
    return ID + suffix;
  }

  public boolean has(int reader) {
    return reader >= first && reader < first + count;
  }
}

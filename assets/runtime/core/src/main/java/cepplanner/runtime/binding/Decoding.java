package cepplanner.runtime.binding;

/** Lets the sessions of one task decode an event once, though each builds an object of its own. */
public final class Decoding {
  /** Null until a session has read it, and if it is not flat. */
  FlatRecord record;
}

package cepplanner.runtime.source;

/** Reference facts may stand anywhere in a source but are loaded first, which takes two passes. */
public enum Pass {
  REFERENCE,
  EVENTS
}

package cepplanner.runtime.drools;

/** A file of rules, under the path that messages give it. */
public record DrlFile(String path, String drl) {}

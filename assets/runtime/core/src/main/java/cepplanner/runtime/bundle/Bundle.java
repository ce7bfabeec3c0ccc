package cepplanner.runtime.bundle;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.manifest.Manifest;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** A plan as the planner wrote it: its manifest and rule bases, with the user's classes. */
public final class Bundle {
  private static final String MANIFEST = "manifest.json";

  private final BundleFiles files;
  private final Manifest manifest;
  private final Map<String, RuleBase> ruleBases = new LinkedHashMap<>();
  private final ClassLoader classes;

  /** Null unless each machine has classes of its own. */
  private Map<String, Bundle> byMachine;

  /** Opens a folder that holds manifest.json, or with null the class path's cep/. */
  public Bundle(Path folder) {
    files = new BundleFiles(folder);
    classes = UserClassLoader.ORIGINAL;
    int format = files.format(MANIFEST);
    if (format != Manifest.FORMAT) {
      String what = "the manifest has format " + format + ", not " + Manifest.FORMAT;
      throw new RunFailure("format", what, files.name(MANIFEST), "write the bundle again");
    }
    manifest = files.json(MANIFEST, Manifest.class);
    manifest
        .bases()
        .forEach(base -> ruleBases.put(base.name(), new RuleBase(files, manifest, base)));
  }

  private Bundle(Bundle original, ClassLoader classes) {
    files = original.files;
    manifest = original.manifest;
    ruleBases.putAll(original.ruleBases);
    this.classes = classes;
  }

  /** A copy that shares no static field of the user's, and no compiled rule. */
  public Bundle asInNewProcess() {
    Bundle copy = new Bundle(this, new UserClassLoader());
    copy.ruleBases.replaceAll((name, ruleBase) -> ruleBase.uncompiled());
    return copy;
  }

  /**
   * A copy whose machines share as little as a cluster's. The readers are with the smallest
   * session, from whose rules they take the streams' classes.
   */
  public Bundle withProcessPerMachine() {
    Bundle copy = new Bundle(this, classes);
    copy.byMachine = new ConcurrentHashMap<>();
    manifest.sessions().stream()
        .min(Comparator.comparingInt(session -> session.rules().size()))
        .ifPresent(session -> copy.byMachine.put(session.machine(), this));
    return copy;
  }

  /** As that machine has it. */
  public Bundle on(String machine) {
    return byMachine == null ? this : byMachine.computeIfAbsent(machine, key -> asInNewProcess());
  }

  /** All work on a copy goes through here, since libraries too find classes by the thread. */
  public <T> T call(Supplier<T> work) {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(classes);
    try {
      return work.get();
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  public void run(Runnable work) {
    call(
        () -> {
          work.run();
          return null;
        });
  }

  public BundleFiles files() {
    return files;
  }

  public Manifest manifest() {
    return manifest;
  }

  public Collection<RuleBase> ruleBases() {
    return ruleBases.values();
  }

  public RuleBase ruleBase(String base) {
    return ruleBases.get(base);
  }

  /** Compiles the user's rules as written, which the streams' classes are then taken from. */
  public void compileWhole() {
    ruleBases().forEach(RuleBase::whole);
  }
}

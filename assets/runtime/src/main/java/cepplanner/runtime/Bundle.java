package cepplanner.runtime;

import cepplanner.runtime.Manifest.RuleFile;
import com.fasterxml.jackson.core.type.TypeReference;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** The planner's resources. */
final class Bundle {
  static final ClassLoader CLASSES = Bundle.class.getClassLoader();
  static final String PINS = "pins.json";

  private final Path folder;
  private final Manifest manifest;
  private final Map<String, Ruleset> rulesets = new LinkedHashMap<>();
  private final ClassLoader classes;

  /** By rule base, those of the bundle that this is a copy of. */
  private final Map<String, Pins> copiedPins = new HashMap<>();

  /** Null unless each machine has classes of its own. */
  private Map<String, Bundle> byMachine;

  /** Opens a folder that holds manifest.json, or with null the class path's cep/. */
  Bundle(Path folder) {
    this.folder = folder;
    classes = CLASSES;
    try {
      byte[] json = read("manifest.json");
      int format = Json.MAPPER.readTree(json).path("format").asInt();
      if (format != Manifest.FORMAT) {
        String what = "the manifest has format " + format + ", not " + Manifest.FORMAT;
        throw new RunFailure("format", what, name("manifest.json"), "write the bundle again");
      }
      manifest = Json.MAPPER.readValue(json, Manifest.class);
    } catch (IOException e) {
      throw RunFailure.io("read", name("manifest.json"), e);
    }
    manifest.bases().forEach(base -> rulesets.put(base.name(), new Ruleset(this, base)));
  }

  private Bundle(Bundle original, ClassLoader classes) {
    folder = original.folder;
    manifest = original.manifest;
    this.classes = classes;
  }

  /** A copy that shares no static field of the user's, and no compiled rule. */
  Bundle asInNewProcess() {
    Bundle copy = new Bundle(this, new UserClasses());
    for (Manifest.Base base : manifest.bases()) {
      copy.copiedPins.put(base.name(), ruleset(base.name()).pins());
      copy.rulesets.put(base.name(), new Ruleset(copy, base));
    }
    return copy;
  }

  /**
   * A copy whose machines share as little as a cluster's. The readers are with the smallest
   * session, from whose rules they take the streams' classes.
   */
  Bundle withProcessPerMachine() {
    Bundle copy = new Bundle(this, classes);
    copy.rulesets.putAll(rulesets);
    copy.byMachine = new ConcurrentHashMap<>();
    manifest.sessions().stream()
        .min(Comparator.comparingInt(session -> session.rules().size()))
        .ifPresent(session -> copy.byMachine.put(session.machine(), this));
    return copy;
  }

  /** As that machine has it. */
  Bundle on(String machine) {
    return byMachine == null ? this : byMachine.computeIfAbsent(machine, key -> asInNewProcess());
  }

  /** Where the user's classes are, for the bundle on which this thread works. */
  static ClassLoader classes() {
    return Thread.currentThread().getContextClassLoader() instanceof UserClasses own
        ? own
        : CLASSES;
  }

  /** All work on a copy goes through here, since libraries too find classes by the thread. */
  <T> T call(Supplier<T> work) {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(classes);
    try {
      return work.get();
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  void run(Runnable work) {
    call(
        () -> {
          work.run();
          return null;
        });
  }

  Path folder() {
    return folder;
  }

  Manifest manifest() {
    return manifest;
  }

  Collection<Ruleset> rulesets() {
    return rulesets.values();
  }

  Ruleset ruleset(String base) {
    return rulesets.get(base);
  }

  /** Compiles the user's rules as written, which the streams' classes are then taken from. */
  void compileWhole() {
    rulesets().forEach(Ruleset::whole);
  }

  /** What the build stored for a rule base, or null. */
  Pins storedPins(String base) {
    if (copiedPins.containsKey(base)) {
      return copiedPins.get(base);
    }
    byte[] json = optional(PINS);
    try {
      return json == null
          ? null
          : Json.MAPPER.readValue(json, new TypeReference<Map<String, Pins>>() {}).get(base);
    } catch (IOException e) {
      throw RunFailure.io("read", name(PINS), e);
    }
  }

  /** A resource that a run can do without, or null. */
  byte[] optional(String resource) {
    try {
      return read(resource);
    } catch (NoSuchFileException e) {
      return null;
    } catch (IOException e) {
      throw RunFailure.io("read", name(resource), e);
    }
  }

  List<RuleBase.Text> texts(List<RuleFile> files) {
    List<RuleBase.Text> texts = new ArrayList<>();
    for (RuleFile file : files) {
      if (file.unlessClass() == null || findClass(file.unlessClass(), CLASSES).isEmpty()) {
        try {
          String drl = new String(read(file.resource()), StandardCharsets.UTF_8);
          texts.add(new RuleBase.Text(file.path(), drl.replaceFirst("^\uFEFF", "")));
        } catch (IOException e) {
          throw RunFailure.io("read", name(file.resource()), e);
        }
      }
    }
    return texts;
  }

  private byte[] read(String resource) throws IOException {
    if (folder != null) {
      return Files.readAllBytes(folder.resolve(resource));
    }
    try (InputStream in = CLASSES.getResourceAsStream(name(resource))) {
      if (in == null) {
        throw new NoSuchFileException(name(resource));
      }
      return in.readAllBytes();
    }
  }

  private String name(String resource) {
    return folder == null ? "cep/" + resource : folder.resolve(resource).toString();
  }

  /** Finds a class by a name in which a dot may also stand before a nested class. */
  static Optional<Class<?>> findClass(String name, ClassLoader loader) {
    StringBuilder binary = new StringBuilder(name);
    while (true) {
      try {
        return Optional.of(Class.forName(binary.toString(), false, loader));
      } catch (ClassNotFoundException e) {
        int dot = binary.lastIndexOf(".");
        if (dot < 0) {
          return Optional.empty();
        }
        binary.setCharAt(dot, '$');
      }
    }
  }
}

package cepplanner.runtime.bundle;

import cepplanner.runtime.drools.ClassNames;
import cepplanner.runtime.drools.CompiledRules;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.RuleFile;
import cepplanner.runtime.manifest.RuleBaseMetadata;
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
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** The planner's resources. */
public final class Bundle {
  public static final ClassLoader CLASSES = Bundle.class.getClassLoader();
  public static final String METADATA = "rule-base-metadata.json";

  private final Path folder;
  private final Manifest manifest;
  private final Map<String, RuleBase> ruleBases = new LinkedHashMap<>();
  private final ClassLoader classes;

  /** By rule base, those of the bundle that this is a copy of. */
  private final Map<String, RuleBaseMetadata> copiedMetadata = new HashMap<>();

  /** Null unless each machine has classes of its own. */
  private Map<String, Bundle> byMachine;

  /** Opens a folder that holds manifest.json, or with null the class path's cep/. */
  public Bundle(Path folder) {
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
    manifest.bases().forEach(base -> ruleBases.put(base.name(), new RuleBase(this, base)));
  }

  private Bundle(Bundle original, ClassLoader classes) {
    folder = original.folder;
    manifest = original.manifest;
    this.classes = classes;
  }

  /** A copy that shares no static field of the user's, and no compiled rule. */
  public Bundle asInNewProcess() {
    Bundle copy = new Bundle(this, new UserClassLoader());
    for (Manifest.Base base : manifest.bases()) {
      copy.copiedMetadata.put(base.name(), ruleBase(base.name()).metadata());
      copy.ruleBases.put(base.name(), new RuleBase(copy, base));
    }
    return copy;
  }

  /**
   * A copy whose machines share as little as a cluster's. The readers are with the smallest
   * session, from whose rules they take the streams' classes.
   */
  public Bundle withProcessPerMachine() {
    Bundle copy = new Bundle(this, classes);
    copy.ruleBases.putAll(ruleBases);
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

  /** Where the user's classes are, for the bundle on which this thread works. */
  public static ClassLoader classes() {
    return Thread.currentThread().getContextClassLoader() instanceof UserClassLoader own
        ? own
        : CLASSES;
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

  public Path folder() {
    return folder;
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

  /** What the build stored for a rule base, or null. */
  RuleBaseMetadata storedMetadata(String base) {
    if (copiedMetadata.containsKey(base)) {
      return copiedMetadata.get(base);
    }
    byte[] json = optional(METADATA);
    try {
      return json == null
          ? null
          : Json.MAPPER
              .readValue(json, new TypeReference<Map<String, RuleBaseMetadata>>() {})
              .get(base);
    } catch (IOException e) {
      throw RunFailure.io("read", name(METADATA), e);
    }
  }

  /** A resource that a run can do without, or null. */
  public byte[] optional(String resource) {
    try {
      return read(resource);
    } catch (NoSuchFileException e) {
      return null;
    } catch (IOException e) {
      throw RunFailure.io("read", name(resource), e);
    }
  }

  public List<CompiledRules.Text> texts(List<RuleFile> files) {
    List<CompiledRules.Text> texts = new ArrayList<>();
    for (RuleFile file : files) {
      if (file.unlessClass() == null || ClassNames.find(file.unlessClass(), CLASSES).isEmpty()) {
        try {
          String drl = new String(read(file.resource()), StandardCharsets.UTF_8);
          texts.add(new CompiledRules.Text(file.path(), drl.replaceFirst("^\uFEFF", "")));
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
}

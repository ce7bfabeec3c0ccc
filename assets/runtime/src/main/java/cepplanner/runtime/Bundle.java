package cepplanner.runtime;

import cepplanner.runtime.Manifest.PlannedSession;
import cepplanner.runtime.Manifest.RuleFile;
import cepplanner.runtime.Manifest.RuleId;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The planner's resources, and the rule bases made of them, each compiled at most once. */
final class Bundle {
  static final ClassLoader CLASSES = Bundle.class.getClassLoader();
  static final String PINS = "pins.json";

  private record Variant(List<RuleFile> files, boolean expiry, boolean loadOrder) {}

  private final Path folder;
  private final Manifest manifest;
  private final Map<RuleId, Manifest.Rule> rules = new HashMap<>();
  private final Map<Variant, RuleBase> parts = new HashMap<>();
  private RuleBase whole;
  private Pins pins;

  /** Opens a folder that holds manifest.json, or with null the class path's cep/. */
  Bundle(Path folder) {
    this.folder = folder;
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
    manifest.rules().forEach(rule -> rules.put(rule.id(), rule));
  }

  Path folder() {
    return folder;
  }

  Manifest manifest() {
    return manifest;
  }

  Manifest.Rule rule(RuleId id) {
    Manifest.Rule rule = rules.get(id);
    if (rule == null) {
      String what = "the plan does not know the rule " + Json.quote(id.name());
      throw new RunFailure("plan", what, "package " + id.packageName(), "write the bundle again");
    }
    return rule;
  }

  /** The user's rules as written. */
  synchronized RuleBase whole() {
    if (whole == null) {
      whole = RuleBase.compile(texts(manifest.files()), List.of(), List.of());
    }
    return whole;
  }

  /** One session's rules, pinned to the whole. Shards with the same rules share them. */
  synchronized RuleBase part(PlannedSession session, Set<Safeguard> off) {
    Variant variant =
        new Variant(
            session.files(), !off.contains(Safeguard.EXPIRY), !off.contains(Safeguard.LOAD_ORDER));
    RuleBase base = parts.get(variant);
    if (base == null) {
      List<RuleId> order = variant.loadOrder() ? pins().networkOrder() : List.of();
      base = RuleBase.compile(texts(session.files()), pins().classes(), order);
      if (variant.expiry()) {
        base.pinExpiry(pins());
      }
      if (variant.loadOrder()) {
        base.pinLoadOrder(pins());
      }
      parts.put(variant, base);
    }
    return base;
  }

  /** The cheapest rule base that has the streams' classes: every session keeps all `declare`s. */
  synchronized RuleBase types() {
    if (whole != null || manifest.sessions().isEmpty()) {
      return whole();
    }
    return part(smallest(), Set.of());
  }

  /** Takes in and expires the streams' events as any session does, and matches nothing. */
  RuleBase withoutRules() {
    RuleBase base = RuleBase.compile(texts(smallest().files()), pins().classes(), null);
    manifest.streams().forEach(stream -> base.addEntryPoint(stream.entryPoint()));
    base.pinExpiry(pins());
    return base;
  }

  private PlannedSession smallest() {
    Comparator<PlannedSession> bySize = Comparator.comparingInt(each -> each.rules().size());
    return manifest.sessions().stream().min(bySize).orElseThrow();
  }

  /** The pins that the build stored, which spares a bolt compiling the whole rule base. */
  synchronized Pins pins() {
    if (pins == null) {
      try {
        pins = Json.MAPPER.readValue(read(PINS), Pins.class);
      } catch (NoSuchFileException e) {
        pins = whole().pins();
      } catch (IOException e) {
        throw RunFailure.io("read", name(PINS), e);
      }
    }
    return pins;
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

  private List<RuleBase.Text> texts(List<RuleFile> files) {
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

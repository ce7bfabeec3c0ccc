package cepplanner.runtime.bundle;

import cepplanner.runtime.config.Safeguard;
import cepplanner.runtime.drools.ClassNames;
import cepplanner.runtime.drools.CompiledRules;
import cepplanner.runtime.drools.DrlFile;
import cepplanner.runtime.drools.MetadataApplier;
import cepplanner.runtime.drools.MetadataReader;
import cepplanner.runtime.drools.RuleCompiler;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.PlannedSession;
import cepplanner.runtime.manifest.Manifest.RuleFile;
import cepplanner.runtime.manifest.Manifest.RuleId;
import cepplanner.runtime.manifest.RuleBaseMetadata;
import cepplanner.runtime.manifest.RuleBaseMetadata.Input;
import com.fasterxml.jackson.databind.JsonNode;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.collections4.ListValuedMap;
import org.apache.commons.collections4.multimap.ArrayListValuedHashMap;

/** One of a project's rule bases: the whole and the sessions' parts, each compiled at most once. */
public final class RuleBase {
  private record Variant(List<RuleFile> files, int core, boolean expiry, boolean loadOrder) {}

  public final Manifest.Base base;

  private final BundleFiles files;
  private final Manifest manifest;
  private final Map<RuleId, Manifest.Rule> rules = new HashMap<>();
  private final Map<Variant, CompiledRules> parts = new HashMap<>();
  private CompiledRules whole;
  private RuleBaseMetadata metadata;

  RuleBase(BundleFiles files, Manifest manifest, Manifest.Base base) {
    this.files = files;
    this.manifest = manifest;
    this.base = base;
    manifest.rules().stream()
        .filter(rule -> rule.base().equals(base.name()))
        .forEach(rule -> rules.put(rule.id(), rule));
  }

  /** A copy that has the metadata, and compiles its rules anew. */
  RuleBase uncompiled() {
    RuleBase copy = new RuleBase(files, manifest, base);
    copy.metadata = metadata();
    return copy;
  }

  public Manifest manifest() {
    return manifest;
  }

  public List<PlannedSession> sessions() {
    return manifest.sessions().stream().filter(each -> each.base().equals(base.name())).toList();
  }

  public Manifest.Rule rule(RuleId id) {
    Manifest.Rule rule = rules.get(id);
    if (rule == null) {
      String what = "the plan does not know the rule " + Json.quote(id.name());
      throw new RunFailure("plan", what, "package " + id.packageName(), "write the bundle again");
    }
    return rule;
  }

  /** The user's rules as written. */
  public synchronized CompiledRules whole() {
    if (whole == null) {
      whole = new RuleCompiler(UserClassLoader.current(), base).compile(texts(base.files()));
    }
    return whole;
  }

  /**
   * One session's rules, with the metadata of the whole. Shards with the same rules share them, but
   * not across the cores of a machine, which would wait for each other in MVEL's expressions.
   */
  public synchronized CompiledRules part(PlannedSession session, Set<Safeguard> off) {
    boolean expiry = !off.contains(Safeguard.EXPIRY);
    boolean ordered = !off.contains(Safeguard.LOAD_ORDER);
    Variant variant = new Variant(session.files(), session.core(), expiry, ordered);
    CompiledRules part = parts.get(variant);
    if (part == null) {
      part = compilePart(session.files(), ordered ? metadata().networkOrder() : List.of());
      if (expiry) {
        MetadataApplier.applyExpiry(part, metadata());
      }
      if (ordered) {
        MetadataApplier.applyLoadOrder(part, metadata());
      }
      parts.put(variant, part);
    }
    return part;
  }

  /** The cheapest rule base that has the streams' classes: every session keeps all `declare`s. */
  public synchronized CompiledRules types() {
    return whole != null
        ? whole
        : smallest().map(each -> part(each, Set.of())).orElseGet(this::whole);
  }

  /** Takes in and expires the streams' events as any session does, and matches nothing. */
  public CompiledRules withoutRules() {
    CompiledRules empty =
        compilePart(smallest().map(PlannedSession::files).orElse(base.files()), null);
    manifest.streams().forEach(stream -> empty.addEntryPoint(stream.entryPoint()));
    MetadataApplier.applyExpiry(empty, metadata());
    return empty;
  }

  private CompiledRules compilePart(List<RuleFile> listed, List<RuleId> networkOrder) {
    return new RuleCompiler(UserClassLoader.current(), base, metadata().classes(), networkOrder)
        .compile(texts(listed));
  }

  public List<DrlFile> texts(List<RuleFile> listed) {
    List<DrlFile> texts = new ArrayList<>();
    for (RuleFile file : listed) {
      String unless = file.unlessClass();
      if (unless == null || ClassNames.find(unless, UserClassLoader.ORIGINAL).isEmpty()) {
        String drl = new String(files.required(file.resource()), StandardCharsets.UTF_8);
        texts.add(new DrlFile(file.path(), drl.replaceFirst("^\uFEFF", "")));
      }
    }
    return texts;
  }

  private Optional<PlannedSession> smallest() {
    return sessions().stream().min(Comparator.comparingInt(each -> each.rules().size()));
  }

  /** What the build stored, which spares a task compiling the whole rule base. */
  public synchronized RuleBaseMetadata metadata() {
    if (metadata == null && files.optional(BundleFiles.METADATA) != null) {
      JsonNode stored = files.json(BundleFiles.METADATA, JsonNode.class).get(base.name());
      metadata = Json.MAPPER.convertValue(stored, RuleBaseMetadata.class);
    }
    if (metadata == null) {
      metadata = MetadataReader.read(whole());
    }
    return metadata;
  }

  /** What each rule reads, in the order of the metadata. */
  public Map<Manifest.Rule, List<Input>> inputs() {
    Map<Manifest.Rule, List<Input>> inputs = new LinkedHashMap<>();
    metadata().rules().forEach(each -> inputs.put(rule(each.rule()), each.reads()));
    return inputs;
  }

  /** The rules that read each input. */
  public ListValuedMap<Input, Manifest.Rule> readers() {
    ListValuedMap<Input, Manifest.Rule> readers = new ArrayListValuedHashMap<>();
    inputs().forEach((rule, reads) -> reads.forEach(input -> readers.put(input, rule)));
    return readers;
  }
}

package cepplanner.runtime.drools;

import cepplanner.runtime.manifest.Manifest.RuleId;
import cepplanner.runtime.manifest.RuleBaseMetadata;
import cepplanner.runtime.manifest.RuleBaseMetadata.Expiry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.drools.base.base.ClassObjectType;
import org.drools.base.common.RuleBasePartitionId;
import org.drools.base.definitions.rule.impl.RuleImpl;
import org.drools.base.rule.EntryPointId;
import org.drools.core.reteoo.EntryPointNode;
import org.drools.core.reteoo.ObjectTypeNode;
import org.drools.core.reteoo.builder.BuildContext;

/** Makes a part behave as it does within the whole rule base. Call it before the first session. */
public final class MetadataApplier {
  private MetadataApplier() {}

  /** Makes events live as long as in the whole rule base. */
  public static void applyExpiry(CompiledRules part, RuleBaseMetadata metadata) {
    for (Expiry each : metadata.expiry()) {
      EntryPointId id = new EntryPointId(each.input().entryPoint());
      EntryPointNode entry = part.base.getRete().getEntryPointNode(id);
      Optional<Class<?>> known = part.findClass(each.input().type());
      if (entry != null && known.isPresent()) {
        var type = new ClassObjectType(known.get(), each.event());
        ObjectTypeNode node = entry.getObjectTypeNodes().get(type);
        (node == null ? anchor(part, entry, type) : node).setExpirationOffset(each.offset());
      }
    }
  }

  /** An event expires once for each type in the network that it has, even if no rule is behind. */
  private static ObjectTypeNode anchor(
      CompiledRules part, EntryPointNode entry, ClassObjectType type) {
    BuildContext context = new BuildContext(part.base, List.of());
    context.setCurrentEntryPoint(entry.getEntryPoint());
    context.setPartitionId(RuleBasePartitionId.MAIN_PARTITION);
    ObjectTypeNode node = new ObjectTypeNode(context.getNextNodeId(), entry, type, context);
    node.attach(context);
    return node;
  }

  /** Makes rules of equal salience fire in the order of the whole rule base. */
  public static void applyLoadOrder(CompiledRules part, RuleBaseMetadata metadata) {
    Map<RuleId, Integer> ranks = new HashMap<>();
    metadata.rules().forEach(each -> ranks.put(each.rule(), ranks.size()));
    for (RuleImpl rule : part.rules()) {
      rule.setLoadOrder(ranks.getOrDefault(RuleId.of(rule), rule.getLoadOrder()));
    }
  }
}

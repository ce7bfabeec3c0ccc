package cepplanner.runtime.session;

import cepplanner.runtime.bundle.RuleBase;
import cepplanner.runtime.config.Safeguard;
import cepplanner.runtime.drools.CompiledRules;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Routing;
import cepplanner.runtime.metrics.TaskMetrics;
import cepplanner.runtime.transport.Message;
import java.util.List;
import java.util.function.Consumer;
import org.kie.api.runtime.KieSession;

/**
 * What one session runs, and where it reports.
 *
 * @param streams events of other streams only move its clock
 * @param shard null if it serves all keys
 * @param watcher sees each session that outlasts an event, before its first fact
 */
public record SessionContext(
    RunContext run,
    RuleBase ruleBase,
    CompiledRules rules,
    List<String> streams,
    List<Manifest.Hook> hooks,
    Routing.Range shard,
    Muting muting,
    TaskMetrics metrics,
    Consumer<Message> out,
    Consumer<KieSession> watcher) {

  public Manifest manifest() {
    return ruleBase.manifest();
  }

  public List<Manifest.Stream> streamSpecs() {
    return manifest().streams().stream().filter(each -> streams.contains(each.name())).toList();
  }

  boolean guards(Safeguard safeguard) {
    return !run.settings().off().contains(safeguard);
  }
}

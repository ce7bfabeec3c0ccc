package cepplanner.runtime;

import cepplanner.runtime.stats.Counts;
import java.util.List;
import java.util.function.Consumer;
import org.kie.api.runtime.KieSession;

/**
 * What one session runs, and where it reports.
 *
 * @param streams events of other streams only move its clock
 * @param shard null if it serves all keys
 * @param watcher sees a continuous session before its first fact
 */
record Seat(
    Job job,
    Ruleset ruleset,
    RuleBase base,
    List<String> streams,
    List<Manifest.Hook> hooks,
    Routing.Range shard,
    Muting muting,
    Counts counts,
    Consumer<Message> out,
    Consumer<KieSession> watcher) {

  Manifest manifest() {
    return job.bundle().manifest();
  }

  List<Manifest.Stream> streamSpecs() {
    return manifest().streams().stream().filter(each -> streams.contains(each.name())).toList();
  }

  boolean guards(Safeguard safeguard) {
    return !job.settings().off().contains(safeguard);
  }
}

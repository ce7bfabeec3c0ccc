package cepplanner.runtime.store;

/** Names an entry of a state store. Stored state has these paths, so they never change. */
public record StateKey(String path) {
  static final StateKey METADATA = new StateKey("run.json");
  static final StateKey CREATED = new StateKey("created.json");
  static final StateKey DECISION = new StateKey("decision.json");
  static final StateKey CHECKPOINTS = new StateKey("snapshots/%s");
  static final StateKey OFFSETS = new StateKey("cursors");
  public static final StateKey ACKNOWLEDGEMENTS = new StateKey("stored.json");
  public static final StateKey HEALTH = new StateKey("health.json");
  public static final StateKey REWIND_REQUESTS = new StateKey("asks/%s");
  public static final StateKey ENGINE_CHECKPOINTS = new StateKey("checkpoints");
  public static final StateKey ENGINE_SAVEPOINTS = new StateKey("savepoints");

  /** Where the engine has put its last checkpoint or savepoint. */
  public static final StateKey ENGINE_LATEST = new StateKey("latest.json");

  /** It is there while a rules task has failed, and so takes no part in a handover. */
  public static final StateKey FAILED = new StateKey("failed/%s");

  public static final StateKey HANDOVER = new StateKey("handover");

  // The steps of a handover in their order, in the store of the plan that takes over.
  public static final StateKey NEW_TASK_READY = new StateKey("handover/%s.ready");
  public static final StateKey HANDOVER_DEADLINE = new StateKey("handover/request.json");
  public static final StateKey OLD_TASK_STAMP = new StateKey("handover/%s.at");
  public static final StateKey HANDOVER_STAMP = new StateKey("handover/stamp.json");
  public static final StateKey OLD_TASK_CHECKPOINT = new StateKey("handover/%s.zip");
  public static final StateKey HANDOVER_POINT = new StateKey("handover/seed.json");
  public static final StateKey OLD_PLAN_ENDED = new StateKey("handover/ended.json");
  public static final StateKey NEW_TASK_WARM = new StateKey("handover/%s.warm");
  public static final StateKey HANDOVER_FAILURE = new StateKey("handover/failure.json");

  public StateKey child(String name) {
    return new StateKey(path + "/" + name);
  }

  /** For an entry that each task or source has: the key of this one's. */
  public StateKey of(String owner) {
    return new StateKey(path.formatted(owner));
  }
}

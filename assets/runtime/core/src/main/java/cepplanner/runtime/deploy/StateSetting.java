package cepplanner.runtime.deploy;

import cepplanner.runtime.kafka.Kafka;
import cepplanner.runtime.kafka.TopicAdmin;
import cepplanner.runtime.kafka.TopicStorage;
import cepplanner.runtime.store.FolderStorage;
import cepplanner.runtime.store.Storage;
import java.nio.file.Path;

/** Where a live run keeps its state: in a topic, in a folder, or with both null nowhere. */
record StateSetting(String topic, String folder) {
  static StateSetting of(SettingsFile settings, Topics topics) {
    String state =
        settings.matching(
            "state", "kafka|none|/[^\\x00]*", "kafka, none or an absolute path", "kafka");
    String named = settings.text("name", "cep") + "-state";
    String topic = settings.matching("state.topic", Topics.NAME, Topics.LEGAL, named);
    if (!state.equals("kafka")) {
      return new StateSetting(null, state.equals("none") ? null : state);
    }
    if (topics.read().contains(topic) || topics.written().contains(topic)) {
      throw settings.wrong("state.topic", "the run has another use for that topic");
    }
    return new StateSetting(topic, null);
  }

  boolean isNone() {
    return topic == null && folder == null;
  }

  /** Null without state, and if the topic has not been made yet. */
  Storage find(Kafka kafka) {
    if (topic == null) {
      return folder == null ? null : FolderStorage.at(Path.of(folder));
    }
    try (TopicAdmin admin = new TopicAdmin(kafka)) {
      return admin.exists(topic) ? new TopicStorage(kafka, topic) : null;
    }
  }

  /** Null without state. */
  Storage make(Kafka kafka) {
    if (topic == null) {
      return find(kafka);
    }
    try (TopicAdmin admin = new TopicAdmin(kafka)) {
      admin.prepareState(topic);
    }
    return new TopicStorage(kafka, topic);
  }
}

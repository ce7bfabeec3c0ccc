package cepplanner.runtime.kafka;

import cepplanner.runtime.broker.Outages;
import cepplanner.runtime.errors.RunFailure;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;

/** Explains what Kafka's clients throw, without the secrets among their settings. */
record KafkaErrors(Map<String, String> settings) {
  private static final String SECRET = ".*(password|secret|jaas|\\.key$|token).*";

  <T> T call(String verb, Supplier<T> call) {
    try {
      return call.get();
    } catch (KafkaException e) {
      throw failure(verb, e);
    }
  }

  /** It keeps no cause, since the messages of that may hold a secret, and engines log causes. */
  RunFailure failure(String verb, Exception thrown) {
    Throwable cause = RunFailure.rootCause(thrown);
    if (thrown instanceof TimeoutException || cause instanceof TimeoutException) {
      Outages.of(settings.get("bootstrap.servers")).timedOut();
    }
    String why =
        thrown instanceof TimeoutException
            ? "it does not answer"
            : withoutSecrets(cause.getClass().getSimpleName() + ": " + cause.getMessage());
    boolean refers = settings.values().stream().anyMatch(value -> value.contains("${"));
    if (refers && cause instanceof IllegalArgumentException) {
      why = "a setting does not parse once its references are filled in";
    }
    return new RunFailure(
            "kafka",
            "cannot " + verb + " Kafka at " + settings.get("bootstrap.servers") + ": " + why,
            null,
            "check that the brokers run, and the settings that start with `kafka.`")
        .passing();
  }

  /** Kafka quotes the word at which a JAAS line stops making sense, and that may be a password. */
  private String withoutSecrets(String message) {
    List<String> words =
        settings.entrySet().stream()
            .filter(setting -> setting.getKey().matches(SECRET))
            .map(Map.Entry::getValue)
            .flatMap(
                value ->
                    Stream.concat(Stream.of(value), Stream.of(value.split("[^\\p{L}\\p{N}]+"))))
            .filter(word -> word.length() > 2)
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList();
    String clean = message;
    for (String word : words) {
      clean = clean.replace(word, "***");
    }
    return clean;
  }
}

package cepplanner.runtime.session;

/** What a consequence can do to a fact, with the word that messages have for it. */
enum Write {
  INSERT("inserted"),
  UPDATE("updated"),
  DELETE("deleted");

  final String did;

  Write(String did) {
    this.did = did;
  }
}

package cepplanner.runtime.harness;

import cepplanner.runtime.formats.Encodings;
import cepplanner.runtime.json.Json;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;

/** Decodes what tests/cases/text.rs sends, which holds the result against the planner's. */
final class EncodingsRunner {
  private record Request(String label, List<byte[]> sequences) {}

  private EncodingsRunner() {}

  public static void main(String[] args) throws IOException {
    Requests.serve(line -> decode(Json.MAPPER.readValue(line, Request.class)));
  }

  private static List<String> decode(Request request) {
    Charset charset = Encodings.charset(request.label());
    List<String> texts = new ArrayList<>();
    for (byte[] bytes : request.sequences()) {
      String text = Encodings.decode(bytes, charset);
      texts.add(Encodings.fits(text, charset) ? text : null);
    }
    return texts;
  }
}

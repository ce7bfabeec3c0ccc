package cepplanner.runtime.harness;

import cepplanner.runtime.formats.Encodings;
import cepplanner.runtime.json.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Decodes what tests/cases/text.rs sends, which holds the result against the planner's. */
final class EncodingsRunner {
  private record Request(String label, List<byte[]> sequences) {}

  private EncodingsRunner() {}

  public static void main(String[] args) throws IOException {
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = requests.readLine()) != null; ) {
      Request request = Json.MAPPER.readValue(line, Request.class);
      Charset charset = Encodings.charset(request.label());
      List<String> texts = new ArrayList<>();
      for (byte[] bytes : request.sequences()) {
        String text = Encodings.decode(bytes, charset);
        texts.add(Encodings.fits(text, charset) ? text : null);
      }
      System.out.writeBytes(Json.bytes(texts));
      System.out.println();
    }
  }
}

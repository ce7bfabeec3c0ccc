package cepplanner.runtime.source;

import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.formats.Dialect;
import cepplanner.runtime.formats.Encodings;
import cepplanner.runtime.formats.LineReader;
import cepplanner.runtime.formats.Notation;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** Reads a file whose lines go to a stream's decoder. */
final class RawLineReader implements RecordReader {
  private final StreamTypes types;
  private final StreamType stream;
  private final Charset charset;
  private final LineReader text;
  private final Dialect dialect;

  RawLineReader(LineReader text, StreamType stream, StreamTypes types, Notation stated) {
    this.types = types;
    this.stream = stream;
    this.text = text;
    charset = stream.decoder().takesBytes() ? StandardCharsets.ISO_8859_1 : StandardCharsets.UTF_8;
    dialect = Dialect.ofFile(stated, text, null, Map.of());
  }

  @Override
  public Entry next() throws IOException {
    for (String written; (written = text.next()) != null; ) {
      long line = text.number();
      if (written.contains(Encodings.MISFIT)) {
        return RecordReader.undecodable(line, written);
      }
      if (!written.isEmpty()) {
        return stream.decoder().entry(types, stream, line, written.getBytes(charset));
      }
    }
    return null;
  }

  @Override
  public Dialect dialect(Notation stated) {
    return dialect;
  }

  @Override
  public void close() throws IOException {
    text.close();
  }
}

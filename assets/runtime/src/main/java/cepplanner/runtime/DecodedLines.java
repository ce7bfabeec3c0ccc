package cepplanner.runtime;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a file whose lines go to a stream's decoder. */
final class DecodedLines implements Records {
  private final StreamTypes types;
  private final StreamType stream;
  private final Charset charset;
  private final BufferedReader text;
  private long line;

  DecodedLines(EventFile file, StreamType stream, StreamTypes types) throws IOException {
    this.types = types;
    this.stream = stream;
    boolean bytes = stream.decoder().takesBytes();
    // Latin-1 keeps every byte as it is.
    charset = bytes ? StandardCharsets.ISO_8859_1 : StandardCharsets.UTF_8;
    text = bytes ? Files.newBufferedReader(Path.of(file.path()), charset) : file.text();
  }

  @Override
  public Entry next() throws IOException {
    for (String written; (written = text.readLine()) != null; ) {
      line++;
      if (written.contains(EventFile.UNDECODABLE)) {
        return Records.undecodable(line, written);
      }
      if (!written.isEmpty()) {
        return stream.decoder().entry(types, stream, line, written.getBytes(charset));
      }
    }
    return null;
  }

  @Override
  public CellNumbers cells() {
    return null;
  }

  @Override
  public void close() throws IOException {
    text.close();
  }
}

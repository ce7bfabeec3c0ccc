package cepplanner.runtime.binding;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadFeature;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;

/** One parser for record after record, since making one takes a third of a short record's time. */
final class ReusedParser extends ByteArrayInputStream {
  static final ThreadLocal<ReusedParser> OF_THREAD = ThreadLocal.withInitial(ReusedParser::new);

  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .build();

  private static final OutputStream NOWHERE = OutputStream.nullOutputStream();

  private JsonParser parser;
  private boolean isBetweenRecords;

  private ReusedParser() {
    super(new byte[0]);
  }

  /** The parser, after the record's first token. */
  JsonParser open(byte[] record) throws IOException {
    if (!isBetweenRecords) {
      if (parser != null) {
        parser.close();
      }
      parser = JSON.createParser(this);
    }
    isBetweenRecords = false;
    buf = record;
    pos = 0;
    count = record.length;
    while (count > 0 && " \t\r\n".indexOf(record[count - 1]) >= 0) {
      count--;
    }
    parser.nextToken();
    return parser;
  }

  /** Call it at the end of the record's object. False if anything but white space follows. */
  boolean hasReadAll() throws IOException {
    isBetweenRecords = pos == count && parser.releaseBuffered(NOWHERE) == 0;
    return isBetweenRecords;
  }
}

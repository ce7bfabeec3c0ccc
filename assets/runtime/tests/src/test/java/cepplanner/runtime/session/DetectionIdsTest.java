package cepplanner.runtime.session;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

final class DetectionIdsTest {
  @Test
  void anIdHashesWhatHappenedAndHowOftenAtThatTimeEvenAcrossRestores()
      throws NoSuchAlgorithmException {
    DetectionIds ids = new DetectionIds();
    Random chance = new Random(1);
    for (long time = 0; time < 200; time++) {
      Map<String, Integer> counts = new HashMap<>();
      for (int left = chance.nextInt(30); left > 0; left--) {
        String identity = "ö" + chance.nextInt(6);
        String text = identity + "\0" + counts.merge(identity, 1, Integer::sum);
        byte[] hash =
            MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8));
        assertEquals(HexFormat.of().formatHex(hash, 0, 16), ids.next(time, identity));
        if (chance.nextInt(20) == 0) {
          DetectionIds.Saved saved = ids.save();
          assertEquals(new DetectionIds.Saved(time, counts), saved);
          ids = new DetectionIds();
          ids.restore(saved);
        }
      }
    }
  }
}

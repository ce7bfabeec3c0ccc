package cepplanner.runtime.maven;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.bundle.Bundle;
import cepplanner.runtime.bundle.BundleFiles;
import cepplanner.runtime.drools.MetadataReader;
import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.Kind;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The build step, and the kinds of file that the planner generates. */
class BuildCheckTest extends Fixture {

  private static String failure(Project project) {
    Path folder = project.write();
    return failureOf(() -> BuildCheck.run(folder));
  }

  /** `~` is a line break, and the rule starts on line 5. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ~when~A(v > )~then~                                           | 7  | ERR
          ~when~A()~Nope()~then~                                        | 8  | Nope
          ~when~A(nope > 1)~then~                                       | 7  | nope
          when A() then nope();                                         | 5  | nope
          ~when~$a : A()~then~int x = 1;~~nope(x);~                     | 11 | nope
          ~when~$a : A()~then~~~modify($a) {~setV(1)~}~nope();~         | 14 | nope
          ~when~$a : A()~then // why~int x = 1~int y = 2;~              | 9  | Syntax
          ~dialect "mvel"~when~$a : A()~then~$a.v = 1;~$a.nope();~      | 11 | nope
          ~when~$a : A()~eval(nope($a))~then~                           | 8  | nope
          ~when~A()~eval(3)~then~                                       | 8  | mismatch
          ~when~/* nope~rule "other" */~A(v > 1,~v > $nope)~then~       | 10 | $nope
          ~when~A(toString() matches "[")~then~                         | 7  | regular
          ~when~A()~A() from window Nope~then~                          | 8  | Nope
          ~when~accumulate(A($v : v);~nope($v))~then~                   | 8  | nope
          ~dialect "mvel"~when~A()~then~x = 1;~insert(new Nope());~     | 11 | Nope
          ~no-loop~timer (cron: x y)~when~A()~then~                     | 7  | timer
          ~no-loop~dialect "perl"~when~A()~then~                        | 7  | perl
          ~when~A()~A() over window:length(1s)~then~                    | 8  | 1s
          """)
  void rejectedDrlIsLocatedInTheUsersFile(String body, int line, String word) {
    Project project = abc().rule("m", "r", body.replace('~', '\n'));
    String message = failure(project.rule("m", "sound", "when B() then"));
    assertHas(message + "\n", "rejects rule \"r\"", word, "--> règles.drl:" + line + "\n");
  }

  /** The text starts on line 5. What follows from the error is not shown. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          function int f(int x) {~int y = x;~return nope;~}      | 7 | the function `f`
          function int f(int x)~{~int y = x;~return "a";~}       | 8 | the function `f`
          declare D~a : int~b : Nope~end                         | 7 | the declaration of `D`
          declare D~@role(event)~@expires(soon)~e : E~end~declare E @role(event) end | 7 | the declaration of `D`
          import com.nope.Nope;                                  | 5 | the import `com.nope.Nope`
          import accumulate com.nope.Nope f;                     | 5 | the import `com.nope.Nope`
          query q()~Nope()~end                                   | 6 | query "q"
          """)
  void anErrorOutsideTheRulesIsLocated(String text, int line, String item) {
    String drl = text.replace('~', '\n') + "\n";
    String message = failure(abc(drl).rule("m", "r", "when A() then"));
    assertHas(message + "\n", "rejects " + item, "--> règles.drl:" + line + "\n");
    assertEquals(1, message.split("error\\[").length - 1, message);
  }

  @Test
  void aStreamMatchedByAnUnknownSupertypeNamesTheExtendsToAdd() {
    Project project =
        abc("query audited() cepplanner.runtime.harness.Model.Audited() end\n")
            .withStream("Pay", "cepplanner.runtime.harness.Model.Payment")
            .rule("m", "r", "when A() audited() then")
            .send("m", "A");
    assertHas(
        failure(project),
        "règles.drl:6",
        "add \"extends\": [\"cepplanner.runtime.harness.Model.Audited\"] to the stream \"Pay\"");
  }

  @Test
  void streamsReadThroughParentsWindowsAndAccumulatesAreNeeded() {
    Project project =
        abc("declare window W B() over window:length(2) end\n")
            .rule("m", "parent", "enabled false when A() then")
            .rule(
                "m",
                "child",
                "extends \"parent\" when B() from window W accumulate(C(); count(1)) then")
            .send("m");
    assertHas(failure(project), "stream \"A\"", "stream \"B\"", "stream \"C\"", "rule \"child\"");
  }

  @Test
  void anotherEntryPointOrAFromIsNotNeeded() {
    Path folder =
        abc()
            .withStream("{'name': 'L', 'type': 'p.A', 'entry_point': 'left', 'time': 'ts'}")
            .rule("m", "r", "when $a : A() from entry-point \"left\" Object() from $a then")
            .send("m", "L")
            .write();
    BuildCheck.run(folder);
    assertEquals(
        MetadataReader.read(new Bundle(folder).ruleBase(Manifest.MAIN).whole()),
        new Bundle(folder).ruleBase(Manifest.MAIN).metadata());
    assertTrue(Files.exists(folder.resolve(BundleFiles.METADATA)));
  }

  @Test
  void aStreamWithoutAClassIsNamed() {
    Project project = abc().withStream("X", "com.acme.X").rule("m", "r", "when A() then");
    assertHas(failure(project), "\"X\"", "com.acme.X");
  }

  @ParameterizedTest
  @ValueSource(strings = {"package p;\n", ""})
  void generatedTypesAreSeenThroughAFileOfImports(String head) {
    new Project(dir, head)
        .file("types.drl", "package cep.streams; declare 速度 time : long value : double end", null)
        .file("imports.drl", head + "import cep.streams.速度;", null)
        .withStream("速度", "cep.streams.速度", Kind.LATEST, "time")
        .rule("m", "r", "when $s : 速度(value > 0.5) then 速度 same = $s;")
        .events("wide.csv", "time,速度", "1,0.2", "2,0.7")
        .verified()
        .detects("/time", "2");
  }

  @Test
  void aDeclareWithoutFieldsTakesThemFromAnotherPackage() {
    new Project(dir, "package p;\ndeclare A @role(event) @expires(1s) end\n")
        .file(
            "types.drl",
            "package cep.streams; declare p.A @timestamp(ts) ts : long v : int end",
            null)
        .withStream("A", "p.A")
        .rule("m", "r", "when accumulate(A(v > 0) over window:time(5s); $n : count(1)) then")
        .events("e.jsonl", event("A", 0, 1), "{\"@clock\": 9000}")
        .verified()
        .detects("/time", "0", "0", "1001");
  }

  @Test
  void aGeneratedDeclareGivesWayToARealClass() {
    Path folder =
        abc()
            .file("unneeded.drl", "this is no DRL", "cepplanner.runtime.harness.Model.Tick")
            .rule("m", "r", "when A() then")
            .write();
    assertFalse(new Bundle(folder).ruleBase(Manifest.MAIN).metadata().rules().isEmpty());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "say \"hi\"",
        "back\\slash",
        "\\u0041 \\user",
        "a */ b",
        "</script>",
        "скорость 速",
        "it's $x @{y}"
      })
  void ruleNamesStayText(String name) {
    abc()
        .rule("m", name, "when $a : A(v > 0) eval($a.getV() > 0) then int v = $a.getV();")
        .events("e.jsonl", event("A", 1, 1))
        .verified()
        .detects("/rule", name);
  }
}

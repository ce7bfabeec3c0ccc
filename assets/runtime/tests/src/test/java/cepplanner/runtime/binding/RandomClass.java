package cepplanner.runtime.binding;

import cepplanner.runtime.json.Json;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.Collectors;

/** An event's class as a user might write it for Jackson, with records for it. */
final class RandomClass {
  enum Build {
    SETTERS,
    PUBLIC_FIELDS,
    GETTERS,
    TWO_CONSTRUCTORS,
    ONE_CONSTRUCTOR,
    CREATOR,
    FACTORY,
    RECORD,
    BUILDER,
    ANY_SETTER,
    UNWRAPPED,
    SUBTYPE,
    WRAPPED_SUBTYPE,
    DEDUCED_SUBTYPE
  }

  enum Naming {
    JAVA,
    PROPERTY,
    ALIAS,
    SNAKE,
    KEBAB
  }

  /** Its first value can also stand in a cell. JSON has single quotes here. */
  private record Kind(String type, String annotation, List<String> values) {
    Kind(String type, String annotation, String... values) {
      this(type, annotation, List.of(values));
    }
  }

  /** `millis` is Java for the time of a value that stands for `%s`. */
  private record Clock(String type, String annotation, LongFunction<String> json, String millis) {}

  private record Field(String type, String annotations, String name, String key, Kind kind) {}

  /** What the classes refer to. */
  static final String SHARED =
      """
      enum Grade { LOW, HIGH, @JsonProperty("n/a") NONE }
      record Spot(double lat, @JsonProperty("town_name") String town) {}
      class Code { private final String text; public Code(String text) { this.text = text; } }
      class Cents { final long n; @JsonCreator Cents(long n) { this.n = n; } }
      @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "is")
      @JsonSubTypes(@JsonSubTypes.Type(value = Box.class, name = "box")) interface Load {}
      record Box(int side) implements Load {}
      class Yes extends JsonDeserializer<Boolean> {
        public Boolean deserialize(JsonParser p, DeserializationContext c) throws IOException {
          return p.getText().equals("Y");
        }
      }
      class Ticks extends JsonDeserializer<Long> {
        public Long deserialize(JsonParser p, DeserializationContext c) throws IOException {
          return p.getLongValue() * 250;
        }
      }
      class Marked extends com.fasterxml.jackson.databind.util.StdConverter<String, Date> {
        public Date convert(String text) { return new Date(Long.parseLong(text.substring(1))); }
      }
      """;

  private static final List<Kind> KINDS =
      List.of(
          new Kind("int", "", "7", "'-12'", "4.0", "'007'", "'+5'"),
          new Kind("Integer", "", "7", "null", "''", "'null'", "' 8 '"),
          new Kind("long", "@JsonFormat(shape = JsonFormat.Shape.STRING)", "'9007199254740993'"),
          new Kind("double", "", "0.1", "'2.5'", "3", "1e-3", "'NaN'", "'-Infinity'"),
          new Kind("float", "", "0.1", "16777217"),
          new Kind("boolean", "", "true", "'true'", "'False'", "0", "1", "2"),
          new Kind("Boolean", "@JsonDeserialize(using = Yes.class)", "'Y'", "'N'"),
          new Kind("char", "", "'x'", "65"),
          new Kind("String", "", "'Łódź'", "4711", "1.50", "0.0000001", "true", "''", "null"),
          new Kind("BigDecimal", "", "10.10", "'9.99'", "12"),
          new Kind("Grade", "", "'HIGH'", "'n/a'", "0"),
          new Kind("UUID", "", "'123E4567-e89b-12d3-a456-426614174000'"),
          new Kind(
              "Date", "", "'2024-03-01T12:00:00.000+01:00'", "'Fri, 01 Mar 2024 12:00:00 GMT'"),
          new Kind("Date", pattern("dd.MM.yy", "Asia/Tokyo"), "'03.04.24'"),
          new Kind("Instant", "", "'2024-03-01T12:00:00.123456789Z'", "946684800.000000001"),
          new Kind("OffsetDateTime", "", "'2024-03-01T23:00:00-05:00'", "1709294400.250000000"),
          new Kind("ZonedDateTime", "", "'2024-03-01T12:00:00+01:00[Europe/Oslo]'"),
          new Kind(
              "OffsetDateTime",
              "@JsonFormat(without = JsonFormat.Feature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)",
              "'2024-03-01T23:00:00-05:00'"),
          new Kind("LocalDate", "", "[2024,2,29]", "'2024-03-01'"),
          new Kind("LocalDateTime", "", "'2024-03-01T12:00:01'", "[2024,3,1,12,0]", "''"),
          new Kind("LocalTime", "", "'12:30'", "[12,30,5]"),
          new Kind("Duration", "", "'PT5M'", "1.5"),
          new Kind("List<Integer>", "", "[1,'2',null]", "[]"),
          new Kind("List<String>", "@JsonDeserialize(as = LinkedList.class)", "['a',1]"),
          new Kind("int[]", "", "[1,2]"),
          new Kind("Map<String, Long>", "", "{'card_id':1,'cardId':2,'a.b':3}"),
          new Kind("Optional<String>", "", "'x'", "5", "null"),
          new Kind("Object", "", "{'a_b':[1,2.5]}", "'x'", "3"),
          new Kind("Spot", "", "{'lat':1.5,'town_name':'Århus'}", "{'lat':'2','town_name':5}"),
          new Kind("Code", "", "'A17'"),
          new Kind("Cents", "", "{'n':5}", "250"),
          new Kind("Load", "", "{'is':'box','side':'3'}"));

  private static final String OF_LOCAL = "%s.toInstant(ZoneOffset.UTC).toEpochMilli()";
  private static final String OF_ZONED = "%s.toInstant().toEpochMilli()";

  private static final List<Clock> CLOCKS =
      List.of(
          new Clock("long", "", Long::toString, "%s"),
          new Clock("Long", "", time -> "'" + time + "'", "%s"),
          new Clock("long", "@JsonDeserialize(using = Ticks.class)", t -> "" + t / 250, "%s"),
          new Clock("Date", "", Long::toString, "%s.getTime()"),
          new Clock("Date", "", shown("EEE, dd MMM yyyy HH:mm:ss 'GMT'", 0), "%s.getTime()"),
          patterned("Date", "yyyyMMdd:HHmmssSSS", 0, "%s.getTime()"),
          patterned("Date", "yyyy-MM-dd HH:mm:ss", 8, "%s.getTime()"),
          patterned("Date", "yyyyMMddHHmmss", -3, "%s.getTime()"),
          patterned("Instant", "MM/dd/yyyy HH:mm:ss", 2, "%s.toEpochMilli()"),
          patterned("LocalDateTime", "dd MM yyyy HH.mm.ss", 0, OF_LOCAL),
          new Clock(
              "Date",
              "@JsonDeserialize(converter = Marked.class)",
              t -> "'T" + t + "'",
              "%s.getTime()"),
          new Clock("Instant", "", t -> BigDecimal.valueOf(t, 3) + "000123", "%s.toEpochMilli()"),
          new Clock("Instant", "", t -> "'" + Instant.ofEpochMilli(t) + "'", "%s.toEpochMilli()"),
          new Clock("OffsetDateTime", "", shown("yyyy-MM-dd'T'HH:mm:ss.SSSxxx", 5), OF_ZONED),
          new Clock("ZonedDateTime", "", t -> BigDecimal.valueOf(t, 3).toString(), OF_ZONED),
          new Clock("LocalDateTime", "", RandomClass::parts, OF_LOCAL));

  private static final List<String> NAMES = List.of("cardId", "amount", "countryCode", "lastSeen");

  final String name;
  final Build build;

  private final Random random;
  private final Naming naming;
  private final Clock clock;

  /** The time comes first. */
  private final List<Field> fields = new ArrayList<>();

  /** Consecutive numbers go through every way of building, with every clock. */
  RandomClass(int number, Random random) {
    this.random = random;
    name = "C" + number;
    build = Build.values()[number % Build.values().length];
    clock = CLOCKS.get(number / Build.values().length % CLOCKS.size());
    naming = pick(List.of(Naming.values()));
    add("eventTime", new Kind(clock.type(), clock.annotation()));
    NAMES.subList(0, 1 + random.nextInt(NAMES.size())).forEach(field -> add(field, pick(KINDS)));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private void add(String field, Kind kind) {
    String key =
        switch (naming) {
          case JAVA -> field;
          case PROPERTY, ALIAS -> "k." + fields.size();
          case SNAKE -> field.replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
          case KEBAB -> field.replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
        };
    String named =
        naming == Naming.PROPERTY
            ? "@JsonProperty(\"" + key + "\") "
            : naming == Naming.ALIAS ? "@JsonAlias(\"" + key + "\") " : "";
    fields.add(new Field(kind.type(), named + kind.annotation(), field, key, kind));
  }

  private static String pattern(String pattern, String zone) {
    return "@JsonFormat(pattern = \"%s\", timezone = \"%s\")".formatted(pattern, zone);
  }

  private static Clock patterned(String type, String pattern, int hours, String millis) {
    String zone = "GMT%+03d:00".formatted(hours);
    return new Clock(type, pattern(pattern, zone), shown(pattern, hours), millis);
  }

  private static LongFunction<String> shown(String pattern, int hours) {
    var format =
        DateTimeFormatter.ofPattern(pattern, Locale.US).withZone(ZoneOffset.ofHours(hours));
    return time -> "'" + format.format(Instant.ofEpochMilli(time)) + "'";
  }

  private static String parts(long time) {
    var at = LocalDateTime.ofInstant(Instant.ofEpochMilli(time), ZoneOffset.UTC);
    return DateTimeFormatter.ofPattern("'['y,M,d,H,m,s,n']'").format(at);
  }

  /** Each event can say its time by `millis()`, which Jackson and Drools know nothing of. */
  String source() {
    String strategy = naming == Naming.SNAKE ? "SnakeCase" : "KebabCase";
    String named =
        naming == Naming.SNAKE || naming == Naming.KEBAB
            ? "@JsonNaming(PropertyNamingStrategies." + strategy + "Strategy.class) "
            : "";
    String bean = each("# private $T $n; ") + each(GETTER) + each(SETTER);
    String frozen = each("private final $T $n; ") + each(GETTER);
    String assigning = "(" + list("# $T $n") + ") { " + each("this.$n = $n; ") + "} ";
    String making = "{ return new $C(" + list("$n") + "); } ";
    String head = "@Role(Role.Type.EVENT) @Timestamp(\"eventTime\") " + named;
    String millis = "public long millis() { return " + clock.millis() + "; } ";
    String body =
        switch (build) {
          case SETTERS, SUBTYPE, WRAPPED_SUBTYPE, DEDUCED_SUBTYPE -> bean;
          case PUBLIC_FIELDS -> each("# public $T $n; ");
          case GETTERS -> each("# private $T $n; ") + each(GETTER);
          case TWO_CONSTRUCTORS -> bean + "public $C() {} public $C(" + list("$T $n") + ") {} ";
          case ONE_CONSTRUCTOR -> frozen + "public $C" + assigning;
          case CREATOR ->
              frozen + "public $C(int no) { throw new Error(); } @JsonCreator $C" + assigning;
          case FACTORY ->
              frozen
                  + ("private $C(" + list("$T $n") + ") { " + each("this.$n = $n; ") + "} ")
                  + ("@JsonCreator static $C of(" + list("# $T $n") + ") " + making);
          case RECORD -> "";
          case BUILDER ->
              frozen
                  + ("private $C(" + list("$T $n") + ") { " + each("this.$n = $n; ") + "} ")
                  + (named + "public static class B { " + each("private $T $n; "))
                  + each("# public B with$N($T v) { $n = v; return this; } ")
                  + ("public $C build() " + making + "} ");
          case ANY_SETTER ->
              bean
                  + "private final Map<String, Object> rest = new TreeMap<>(); "
                  + "@JsonAnySetter void put(String k, Object v) { rest.put(k, v); } ";
          case UNWRAPPED -> bean + "@JsonUnwrapped(prefix = \"at_\") public Spot spot; ";
        };
    String subtypes =
        "@JsonSubTypes({@JsonSubTypes.Type(value = $C.Sub.class, name = \"sub\"), @JsonSubTypes.Type($C.Other.class)}) ";
    String subclass =
        subtypes
            + "public abstract static class $C { public static class Other extends $C { public int other; } "
            + (head + "public static class Sub extends $C { %s } }");
    String outline =
        switch (build) {
          case RECORD -> head + "public record $C(" + list("# $T $n") + ") { %s }";
          case BUILDER ->
              head + "@JsonDeserialize(builder = $C.B.class) public static class $C { %s }";
          case SUBTYPE -> "@JsonTypeInfo(use = Id.NAME, property = \"kind\") " + subclass;
          case WRAPPED_SUBTYPE ->
              "@JsonTypeInfo(use = Id.NAME, include = As.WRAPPER_OBJECT) " + subclass;
          case DEDUCED_SUBTYPE -> "@JsonTypeInfo(use = Id.DEDUCTION) " + subclass;
          default -> head + "public static class $C { %s }";
        };
    return outline.replace("%s", body + millis.formatted("eventTime")).replace("$C", name);
  }

  private static final String GETTER = "public $T get$N() { return $n; } ";
  private static final String SETTER = "public void set$N($T v) { $n = v; } ";

  private String each(String template) {
    return fields.stream().map(filling(template)).collect(Collectors.joining());
  }

  private String list(String template) {
    return fields.stream().map(filling(template)).collect(Collectors.joining(", "));
  }

  private static Function<Field, String> filling(String template) {
    return field ->
        template
            .replace("$T", field.type())
            .replace("$n", field.name())
            .replace(
                "$N", Character.toUpperCase(field.name().charAt(0)) + field.name().substring(1))
            .replace("#", field.annotations());
  }

  /** By key, the JSON of each value. With `forCells`, every record has the same keys. */
  Map<String, String> record(long time, boolean forCells) {
    List<Map.Entry<String, String>> entries = new ArrayList<>();
    entries.add(Map.entry(fields.get(0).key(), clock.json().apply(time)));
    for (Field field : fields.subList(1, fields.size())) {
      List<String> values = field.kind().values();
      if (forCells || field.type().matches("[a-z]+") || random.nextInt(6) > 0) {
        entries.add(Map.entry(field.key(), forCells ? values.get(0) : pick(values)));
      }
    }
    entries.add(Map.entry("not known", "'x'"));
    switch (build) {
      case ANY_SETTER -> entries.add(Map.entry("Event Time", "'y'"));
      case UNWRAPPED ->
          entries.addAll(Map.of("at_lat", "0.5", "at_town_name", "'Oslo'").entrySet());
      case SUBTYPE -> entries.add(Map.entry("kind", "'sub'"));
      default -> {}
    }
    entries.sort(Map.Entry.comparingByKey());
    if (!forCells) {
      Collections.shuffle(entries, random);
    }
    Map<String, String> record = new LinkedHashMap<>();
    entries.forEach(entry -> record.put(entry.getKey(), entry.getValue().replace('\'', '"')));
    return record;
  }

  String line(Map<String, String> record) {
    String object =
        record.entrySet().stream()
            .map(entry -> Json.quote(entry.getKey()) + ": " + entry.getValue())
            .collect(Collectors.joining(", ", "{", "}"));
    return build == Build.WRAPPED_SUBTYPE ? "{\"sub\": " + object + "}" : object;
  }
}

//! What the analysis knows about Java's own classes and naming conventions.

use crate::drl::java::is_primitive;

/// Well-known classes by package, for names that come through a wildcard import or need none.
#[rustfmt::skip]
const CLASSES: [(&str, &str); 13] = [
    ("java.lang", "Object String Number Integer Long Double Float Short Byte Boolean Character Math StrictMath System \
        StringBuilder StringBuffer Comparable Iterable CharSequence Exception RuntimeException Throwable Thread \
        IllegalStateException IllegalArgumentException Enum Record Class Runnable Cloneable Error Void"),
    ("java.util", "List ArrayList LinkedList Set HashSet TreeSet LinkedHashSet SortedSet Map HashMap TreeMap \
        LinkedHashMap SortedMap Collection Collections Arrays Objects Optional Iterator Queue Deque ArrayDeque \
        PriorityQueue Vector Stack Date Calendar GregorianCalendar UUID Locale Random Comparator EnumSet Properties"),
    ("java.time", "Instant Duration Period LocalDate LocalTime LocalDateTime ZonedDateTime OffsetDateTime ZoneId \
        ZoneOffset DayOfWeek Month Clock Year YearMonth MonthDay OffsetTime"),
    ("java.time.format", "DateTimeFormatter"),
    ("java.time.temporal", "ChronoUnit ChronoField"),
    ("java.text", "SimpleDateFormat DateFormat DecimalFormat NumberFormat MessageFormat"),
    ("java.util.regex", "Pattern Matcher"),
    ("java.math", "BigDecimal BigInteger RoundingMode"),
    ("java.io", "Serializable PrintStream PrintWriter"),
    ("java.util.stream", "Stream Collectors IntStream"),
    ("java.util.function", "Function Consumer Predicate Supplier BiFunction BiConsumer"),
    ("java.util.concurrent", "TimeUnit ConcurrentHashMap ConcurrentMap CopyOnWriteArrayList"),
    ("java.util.concurrent.atomic", "AtomicInteger AtomicLong AtomicBoolean AtomicReference LongAdder"),
];

#[rustfmt::skip]
const VALUES: [&str; 18] = [
    "String", "Number", "Integer", "Long", "Double", "Float", "Short", "Byte", "Boolean", "Character", "Math",
    "StrictMath", "BigDecimal", "BigInteger", "UUID", "Locale", "TimeUnit", "Pattern",
];

/// Methods whose result is a number, a truth value or a text, on any class.
#[rustfmt::skip]
const PLAIN_READERS: [&str; 37] = [
    "size", "length", "isEmpty", "contains", "containsKey", "containsValue", "containsAll", "indexOf", "equals",
    "equalsIgnoreCase", "hashCode", "toString", "compareTo", "name", "ordinal", "startsWith", "endsWith", "matches",
    "intValue", "longValue", "doubleValue", "floatValue", "before", "after", "getClass", "lastIndexOf", "toInstant",
    "toLocalDate", "toLocalDateTime", "toUpperCase", "toLowerCase", "trim", "strip", "substring", "split", "charAt",
    "concat",
];

/// Methods of collections that leave them as they are, and whose result does not change them either.
const COPYING_READERS: [&str; 6] = ["stream", "parallelStream", "toArray", "forEach", "ifPresent", "clone"];

/// Methods of collections whose result is an element or a view.
#[rustfmt::skip]
const VIEWS: [&str; 12] = [
    "iterator", "listIterator", "keySet", "values", "entrySet", "subList", "peek", "first", "last", "element", "orElse",
    "hasNext",
];

/// Methods of streams and builders whose result holds elements, but is never one itself.
#[rustfmt::skip]
const STAGES: [&str; 20] = [
    "filter", "map", "flatMap", "mapToInt", "mapToLong", "mapToDouble", "mapToObj", "boxed", "sorted", "distinct",
    "limit", "skip", "collect", "toList", "findFirst", "findAny", "count", "sum", "average", "append",
];

/// Classes of well-known libraries whose static methods only work on their arguments, by the start of their packages.
#[rustfmt::skip]
const HELPERS: [(&str, &str); 4] = [
    ("org.apache.commons.", "StringUtils StringEscapeUtils WordUtils CharUtils NumberUtils BooleanUtils ObjectUtils \
        EnumUtils Validate DateUtils DateFormatUtils DurationFormatUtils Pair Triple Range DigestUtils Hex Base64 \
        FilenameUtils FastMath Precision StatUtils ArrayUtils CollectionUtils ListUtils MapUtils SetUtils"),
    ("com.google.common.", "Strings Objects MoreObjects Preconditions Joiner Splitter CharMatcher Ints Longs Doubles \
        Range ImmutableList ImmutableSet ImmutableMap Lists Sets Maps Iterables"),
    ("org.springframework.util.", "StringUtils ObjectUtils NumberUtils Assert DigestUtils CollectionUtils"),
    ("org.joda.time.", "Seconds Minutes Hours Days Duration"),
];

pub fn has_class(package: &str, name: &str) -> bool {
    CLASSES.iter().any(|(known, classes)| *known == package && classes.split(' ').any(|class| class == name))
}

pub fn is_jdk(qualified: &str) -> bool {
    is_primitive(qualified) || qualified.ends_with("[]") || begins_with(qualified, &["java.", "javax."])
}

/// For a class of the JDK: whether nothing can change an instance.
pub fn is_value(qualified: &str) -> bool {
    is_primitive(qualified)
        || (qualified.starts_with("java.time.") && !qualified.ends_with("[]"))
        || VALUES.contains(&simple_name(qualified))
}

pub fn is_helper(qualified: &str) -> bool {
    let lists = |classes: &str| classes.split_whitespace().any(|class| class == simple_name(qualified));
    HELPERS.iter().any(|(package, classes)| qualified.starts_with(package) && lists(classes))
}

/// Whether a static method of a helper may change its first argument.
pub fn helper_changes_argument(class: &str, method: &str) -> bool {
    let is_for_collections = ["Array", "Collection", "List", "Map", "Set", "Iterable", "Ints", "Longs", "Doubles"];
    begins_with(simple_name(class), &is_for_collections) && !is_reader(method) && !method.starts_with("new")
}

pub fn is_logger(qualified: &str) -> bool {
    matches!(
        simple_name(qualified),
        "XLogger"
            | "FluentLogger"
            | "MDC"
            | "MarkerFactory"
            | "Logger"
            | "PrintStream"
            | "LoggerFactory"
            | "LogManager"
            | "LogFactory"
    ) || qualified == "org.apache.commons.logging.Log"
}

pub fn simple_name(qualified: &str) -> &str {
    qualified.rsplit('.').next().unwrap_or_default()
}

/// `value` for `getValue` and the prefix `get`.
pub fn property(method: &str, prefix: &str) -> Option<String> {
    let mut rest = method.strip_prefix(prefix)?.chars();
    let first = rest.next().filter(|first| !first.is_lowercase())?;
    Some(first.to_lowercase().chain(rest).collect())
}

/// Whether the method's name is one of these words, or goes on from one with a new word.
fn begins_with_word(method: &str, words: &[&str]) -> bool {
    words.iter().any(|word| method == *word || property(method, word).is_some())
}

pub fn begins_with(name: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

pub fn returns_plain_value(method: &str) -> bool {
    PLAIN_READERS.contains(&method) || property(method, "is").is_some() || property(method, "has").is_some()
}

pub fn returns_copy(method: &str) -> bool {
    COPYING_READERS.contains(&method)
}

pub fn returns_container(method: &str) -> bool {
    STAGES.contains(&method) || method.ends_with("Match")
}

/// Whether, by Java's conventions, the method leaves its object as it is.
pub fn is_reader(method: &str) -> bool {
    let also_writes =
        begins_with_word(method, &["getAnd", "getNext", "getOr"]) && !matches!(method, "getOrDefault" | "getOrElse");
    let is_getter = method == "get" || (property(method, "get").is_some() && !also_writes);
    is_getter
        || property(method, "to").is_some()
        || returns_plain_value(method)
        || returns_copy(method)
        || VIEWS.contains(&method)
}

/// The argument that a static method of the JDK changes.
pub fn changed_argument(class: &str, method: &str) -> Option<usize> {
    match (simple_name(class), method) {
        ("Collections" | "Arrays", "sort" | "shuffle" | "reverse" | "swap" | "fill" | "addAll" | "rotate" | "copy") => {
            Some(0)
        }
        ("Collections" | "Arrays", "replaceAll" | "setAll" | "parallelSort") => Some(0),
        ("System", "arraycopy") => Some(2),
        _ => None,
    }
}

/// `method` is empty for a constructor without arguments.
pub fn reads_wall_clock(class: &str, method: &str) -> bool {
    matches!(
        (simple_name(class), method),
        ("System", "currentTimeMillis" | "nanoTime")
            | ("Date" | "GregorianCalendar", "")
            | ("Calendar", "getInstance")
            | ("Clock", "systemUTC" | "systemDefaultZone")
    ) || method == "now"
}

/// Whether the method only compares its arguments with what its object holds.
pub fn is_comparison(method: &str) -> bool {
    PLAIN_READERS.contains(&method) || method == "get"
}

pub fn is_collection(qualified: &str) -> bool {
    let kinds = ["List", "Set", "Map", "Collection", "Queue", "Deque", "Vector", "Stack"];
    qualified.starts_with("java.util.") && kinds.iter().any(|end| qualified.ends_with(end))
}

/// A collection that keeps whatever is added to it.
pub fn is_sequence(qualified: &str) -> bool {
    is_collection(qualified) && !qualified.ends_with("Set") && !qualified.ends_with("Map")
}

/// Whether a method's name suggests that it answers through an argument.
pub fn fills_argument(method: &str) -> bool {
    begins_with(method, &["fill", "load", "drain", "copy", "collect", "read", "fetch", "find", "populate", "get"])
}

/// Static methods that read or change something outside the session which every rule can reach.
pub fn is_shared_state(class: &str, method: &str) -> bool {
    class == "java.nio.file.Files" || (class == "java.lang.System" && method.contains("Propert"))
}

/// For a class of Drools' API that can insert facts: whether it stands for the whole session, not one entry point.
pub fn is_whole_session(qualified: &str) -> Option<bool> {
    match simple_name(qualified) {
        "KieSession" | "KieRuntime" | "StatefulKnowledgeSession" | "KnowledgeRuntime" | "WorkingMemory" => Some(true),
        "KnowledgeHelper" | "RuleContext" => Some(true),
        "EntryPoint" | "WorkingMemoryEntryPoint" => Some(false),
        _ => None,
    }
}

/// Whether a method of a collection takes nothing out of it and depends on nothing in it.
pub fn only_fills(method: &str) -> bool {
    matches!(method, "add" | "addAll" | "addFirst" | "addLast" | "put" | "putAll" | "offer" | "push" | "clear")
}

/// A class that only turns values into text or back, so that an instance is often kept in a static field.
pub fn is_formatter(qualified: &str) -> bool {
    let name = simple_name(qualified);
    ["Format", "Formatter", "Mapper"].iter().any(|end| name.ends_with(end))
        || matches!(
            name,
            "ObjectReader" | "ObjectWriter" | "JsonFactory" | "Gson" | "Charset" | "TimeZone" | "Currency" | "Class"
        )
}

/// Whether this call on a formatter leaves it as it is, and is safe on several threads. Those of `java.text` are not.
pub fn only_formats(qualified: &str, method: &str) -> bool {
    is_formatter(qualified)
        && !begins_with(qualified, &["java.text.", "java.util.Formatter"])
        && begins_with(
            method,
            &["write", "read", "convert", "valueTo", "treeTo", "to", "from", "format", "parse", "print"],
        )
}

pub fn makes_unmodifiable(method: &str) -> bool {
    matches!(method, "of" | "ofEntries" | "copyOf") || method.starts_with("unmodifiable")
}

/// Whether a method's name suggests that it does no more than throw.
pub fn checks_arguments(method: &str) -> bool {
    begins_with_word(method, &["check", "require", "validate", "assert", "verify", "not", "is"])
}

/// `method` is empty for a constructor without arguments.
pub fn draws_at_random(class: &str, method: &str) -> bool {
    let class = simple_name(class);
    matches!(
        (class, method),
        ("Math" | "StrictMath", "random") | ("UUID", "randomUUID") | ("ThreadLocalRandom", "current")
    ) || (class.ends_with("Random") && method.is_empty())
        || matches!(class, "RandomUtils" | "RandomStringUtils" | "RandomGenerator")
}

/// Whether a method's name suggests that it moves a counter on.
pub fn counts(method: &str) -> bool {
    method.ends_with("AndGet")
        || begins_with_word(method, &["next", "getNext", "getAnd", "increment", "decrement", "generate"])
}

/// Whether a method of a collection or of an atomic value changes it.
pub fn rearranges(method: &str) -> bool {
    begins_with(method, &["add", "put", "remove", "poll", "offer", "compute", "replace", "compareAnd"])
        || matches!(method, "set" | "push" | "pop" | "merge" | "clear" | "take" | "accumulate" | "reset")
}

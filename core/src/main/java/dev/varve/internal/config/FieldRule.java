package dev.varve.internal.config;

import dev.varve.internal.base.schema.Field;
import dev.varve.internal.base.schema.Renames;
import dev.varve.internal.base.schema.Siblings;
import dev.varve.internal.base.schema.Type;
import dev.varve.internal.base.util.Names;
import java.io.Serializable;
import java.util.List;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code include_columns}, {@code exclude_columns} and {@code hash_columns} make of one
 * column, or of a field within it. They match its dotted path, under any name that it has had.
 */
public final class FieldRule implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The JSON column that a document's rarer fields share. In it they go by their own names too. */
  public static final String OVERFLOW = "_extra";

  /** What becomes of the value. */
  public enum Action {
    /** It stays, but for what the rules of its {@linkplain #member members} do. */
    KEEP,
    /** Only those members stay that {@code include_columns} names. */
    KEEP_SOME,
    HASH,
    DROP
  }

  private record Patterns(
      List<Pattern> include, List<Pattern> exclude, List<Pattern> hash, Renames renames)
      implements Serializable {}

  private final Patterns patterns;

  /** Folded. */
  private final TreeSet<String> paths;

  private final boolean included;

  /** See {@link PrivacySettings#earlier}. */
  private final @Nullable FieldRule earlier;

  private FieldRule(
      Patterns patterns,
      Stream<String> given,
      boolean parentIncluded,
      @Nullable FieldRule earlier) {
    this.earlier = earlier;
    this.patterns = patterns;
    this.paths =
        given
            .flatMap(path -> Stream.of(Names.fold(path), Siblings.baseOf(path)))
            .flatMap(this::withOtherNames)
            .collect(Collectors.toCollection(TreeSet::new));
    this.included = parentIncluded || matches(patterns.include());
  }

  /** The rule of a whole row, whose members are the columns. */
  public static FieldRule ofRow(PrivacySettings privacy, Renames renames) {
    return new FieldRule(
        new Patterns(
            compiled(privacy.include()),
            compiled(privacy.exclude()),
            compiled(privacy.hash()),
            renames),
        Stream.empty(),
        privacy.include().isEmpty(),
        privacy.earlier());
  }

  /** That of a struct's member or a map's entry. A list's elements have the rule of the list. */
  public FieldRule member(String name) {
    return new FieldRule(
        patterns,
        Stream.concat(
            paths.isEmpty() || paths.contains(OVERFLOW) ? Stream.of(name) : Stream.empty(),
            paths.stream().map(path -> path + "." + name)),
        included,
        earlier == null ? null : earlier.member(name));
  }

  public Action action() {
    if (paths.contains(From.SHARD)) {
      return Action.KEEP;
    }
    if (matches(patterns.exclude()) || !(included || namesWithin(patterns.include()))) {
      return Action.DROP;
    }
    if (earlier != null && earlier.action() == Action.HASH) {
      return matches(patterns.hash()) ? Action.KEEP : Action.DROP;
    }
    return matches(patterns.hash()) ? Action.HASH : included ? Action.KEEP : Action.KEEP_SOME;
  }

  /** Whether the rule of some member could be other than to keep it. */
  public boolean mayAlterMembers() {
    return !included || mayMatchWithin(hiding());
  }

  public boolean mayHashMembers() {
    return mayMatchWithin(patterns.hash().stream());
  }

  /** Whether a setting spells out a path within it, and so expects it to have members. */
  public boolean expectsMembers() {
    return !included
        || mayMatchWithin(hiding().filter(pattern -> !pattern.pattern().startsWith(".*")));
  }

  /** Whether an entry of one of the lists names this very field. */
  public boolean isNamedBy(String entry) {
    return matches(compiled(List.of(entry)));
  }

  /** A stored type in which the parts that are hashes are unknown. */
  Type beforeHashing(Type type) {
    if (action() == Action.HASH) {
      return Type.Scalar.UNKNOWN;
    }
    if (type instanceof Type.ListOf list) {
      return new Type.ListOf(beforeHashing(list.element()));
    }
    return type instanceof Type.Struct struct
        ? new Type.Struct(
            struct.fields().stream()
                .map(own -> new Field(own.name(), member(own.name()).beforeHashing(own.type())))
                .toList())
        : type;
  }

  /** The same for rules that treat all values alike. */
  @Override
  public String toString() {
    return patterns + " " + paths + " " + included + " " + earlier;
  }

  private Stream<Pattern> hiding() {
    return Stream.of(
            patterns.exclude(),
            patterns.hash(),
            earlier == null ? List.<Pattern>of() : earlier.patterns.hash())
        .flatMap(List::stream);
  }

  /** Only a pattern with a dot includes a part of a column. */
  private boolean namesWithin(List<Pattern> some) {
    return paths.contains(OVERFLOW)
        || mayMatchWithin(some.stream().filter(pattern -> pattern.pattern().contains("\\.")));
  }

  private boolean mayMatchWithin(Stream<Pattern> some) {
    return some.anyMatch(
        pattern ->
            paths.contains(OVERFLOW)
                || paths.stream()
                    .map(path -> pattern.matcher(path + "."))
                    .anyMatch(start -> start.matches() || start.hitEnd()));
  }

  private boolean matches(List<Pattern> some) {
    return some.stream().anyMatch(pattern -> paths.stream().anyMatch(pattern.asMatchPredicate()));
  }

  private Stream<String> withOtherNames(String path) {
    Renames renames = patterns.renames();
    String current = Names.fold(renames.column(path));
    return Stream.concat(
        Stream.of(path, current),
        renames.names().keySet().stream().filter(old -> Names.same(renames.column(old), current)));
  }

  private static List<Pattern> compiled(List<String> entries) {
    return entries.stream()
        .map(
            entry ->
                Names.fold(entry)
                    .replaceAll("[\\p{Punct}&&[^*?]]", "\\\\$0")
                    .replace('?', '.')
                    .replaceAll("\\*+", ".*"))
        .map(regex -> Pattern.compile(regex, Pattern.DOTALL))
        .toList();
  }
}

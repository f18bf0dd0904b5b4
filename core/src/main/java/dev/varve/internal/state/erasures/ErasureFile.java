package dev.varve.internal.state.erasures;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.varve.VarveException;
import dev.varve.internal.base.sql.KeyedHash;
import dev.varve.internal.base.sql.Relation;
import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.util.Json;
import dev.varve.internal.format.Catalog;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries the record of erasures to another lake, as a line of JSON for each hash. */
public final class ErasureFile {
  private static final Pattern HASH = Pattern.compile("[0-9a-f]{64}");

  /**
   * @param keyedBy the fingerprint of {@code lake.hash_key}; null for a hash that is only salted
   */
  private record Line(
      @JsonProperty("table") String table,
      @JsonProperty("columns") List<String> columns,
      @JsonProperty("kinds") List<String> kinds,
      @JsonProperty("salt") String salt,
      @JsonProperty("hash") String hash,
      @JsonProperty("keyed_by") @Nullable String keyedBy) {
    boolean isWhole() {
      return Stream.of(table, columns, kinds, salt, hash).allMatch(Objects::nonNull)
          && !columns.isEmpty()
          && Stream.concat(columns.stream(), kinds.stream()).allMatch(Objects::nonNull)
          && (kinds.isEmpty()
              || kinds.size()
                  == columns.stream().filter(name -> !name.startsWith(Recipe.onlyIn(""))).count())
          && HASH.matcher(hash).matches();
    }
  }

  private final Session session;
  private final Erasures erasures;
  private final ErasedHashes hashes;

  public ErasureFile(Session session, Catalog catalog) {
    this.session = session;
    this.erasures = new Erasures(session, catalog);
    this.hashes = new ErasedHashes(session, catalog);
  }

  /** Writes a new file, and returns how many hashes it has. */
  public long write(Path file) {
    List<String> lines =
        session.list(
            Sql.of(
                "SELECT DISTINCT table_name, key_columns, key_kinds, salt, hash, keyed_by FROM %s"
                    + " ORDER BY ALL",
                hashes.sealed(erasures.table().relation().where(Sql.of("kind = 'key'")))),
            row ->
                Json.write(
                    new Line(
                        row.getString(1),
                        List.of(Json.read(row.getString(2), String[].class)),
                        List.of(Json.read(row.getString(3), String[].class)),
                        row.getString(4),
                        row.getString(5),
                        row.getString(6))));
    try {
      Files.write(file, lines, StandardOpenOption.CREATE_NEW);
    } catch (FileAlreadyExistsException e) {
      throw VarveException.wrongSettings("%s exists. Name another file, or remove it.", file);
    } catch (IOException e) {
      throw VarveException.wrongSettings("Cannot write %s: %s", file, VarveException.describe(e));
    }
    return lines.size();
  }

  /** A file's hashes, as those of a request. */
  public Relation read(Path file) {
    List<Line> lines = linesOf(file);
    String own = KeyedHash.of(session).map(KeyedHash::fingerprint).orElse(null);
    if (lines.stream().anyMatch(line -> line.keyedBy() != null && !line.keyedBy().equals(own))) {
      throw VarveException.wrongSettings(
          "%s is recorded under the lake.hash_key of the lake that it is from. Give this lake the"
              + " same key. Nothing was imported.",
          file);
    }
    Sql table =
        session.keep(
            "carried",
            Sql.of(
                "table_name VARCHAR, n BIGINT, key_columns VARCHAR, key_kinds VARCHAR, salt"
                    + " VARCHAR, hash VARCHAR, keyed_by VARCHAR"),
            lines,
            (row, line) ->
                row.append(line.table())
                    .appendNull()
                    .append(Json.write(line.columns()))
                    .append(Json.write(line.kinds()))
                    .append(line.salt())
                    .append(line.hash())
                    .append(line.keyedBy()));
    return session.keep(
        "requested", hashes.sealed(Relation.ofTable(table, ErasedHashes.REQUESTED)));
  }

  private static List<Line> linesOf(Path file) {
    List<String> texts;
    try {
      texts = Files.readAllLines(file);
    } catch (IOException e) {
      throw VarveException.wrongSettings(
          "Cannot read %s, which must be a file from 'varve erase --export'.", file);
    }
    List<Line> lines = new ArrayList<>();
    for (int i = 0; i < texts.size(); i++) {
      if (!texts.get(i).isBlank()) {
        lines.add(parse(texts.get(i), file, i + 1));
      }
    }
    return lines;
  }

  private static Line parse(String text, Path file, int number) {
    VarveException wrong =
        VarveException.wrongSettings(
            "Line %d of %s is not as 'varve erase --export' writes it. Nothing was imported.",
            number, file);
    Line line;
    try {
      line = Json.read(text, Line.class);
    } catch (RuntimeException e) {
      throw wrong;
    }
    if (line == null || !line.isWhole()) {
      throw wrong;
    }
    return line;
  }
}

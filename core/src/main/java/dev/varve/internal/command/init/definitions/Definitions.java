package dev.varve.internal.command.init.definitions;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import dev.varve.InitOptions;
import dev.varve.VarveException;
import dev.varve.internal.base.util.Names;
import dev.varve.internal.format.TableName;
import dev.varve.internal.pipeline.source.files.FileBytes;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** All the definitions that were given, and the one that belongs to each table. */
public final class Definitions {
  private static final int MAX_BYTES = 64 << 20;
  private static final Pattern JSON = Pattern.compile("(?s)(?:\\s|//[^\\n]*+|/\\*.*?\\*/)*+[\\[{]");

  /** Of text that was copied from Markdown. */
  private static final Pattern FENCE = Pattern.compile("(?m)^```\\w*$");

  private final Map<String, List<Definition>> byName;

  private Definitions(List<Definition> all) {
    this.byName = all.stream().collect(groupingBy(table -> Names.fold(table.name())));
  }

  public static Definitions read(InitOptions options, Consumer<String> warnings) {
    List<Definition> all = new ArrayList<>();
    for (Path file : options.schemaFiles()) {
      String text = text(file);
      String origin = String.valueOf(file.getFileName());
      List<Definition> found =
          JSON.matcher(text).lookingAt()
              ? JsonDefinitions.read(text, origin)
              : SqlDump.read(text, origin, warnings);
      if (found.isEmpty()) {
        throw VarveException.wrongSettings(
            "%s defines no table. --schema takes SQL with CREATE TABLE statements, or the JSON of"
                + " DMS table definitions or Glue tables.",
            file);
      }
      all.addAll(found);
    }
    options.glueDatabases().forEach(database -> all.addAll(GlueDefinitions.read(database)));
    return new Definitions(all);
  }

  public List<Definition> all() {
    return byName.values().stream().flatMap(List::stream).toList();
  }

  /**
   * Those that may be a table's; more than one only if they disagree. A capture can rename schemas,
   * so the name alone will do, unless the definition's schema is another of the source's.
   */
  public List<Definition> of(TableName table, Set<String> foldedNamespaces) {
    List<Definition> named = byName.getOrDefault(Names.fold(table.name()), List.of());
    List<Definition> exact =
        named.stream().filter(found -> Names.same(found.schema(), table.namespace())).toList();
    Map<Object, Definition> distinct = new LinkedHashMap<>();
    (exact.isEmpty() ? named : exact)
        .stream()
            .filter(
                found -> !exact.isEmpty() || !foldedNamespaces.contains(Names.fold(found.schema())))
            .forEach(found -> distinct.putIfAbsent(List.of(found.columns(), found.key()), found));
    return List.copyOf(distinct.values());
  }

  /** Comments in a dump may be in any encoding, so bad bytes count only if a name holds one. */
  private static String text(Path file) {
    try (BOMInputStream in =
        BOMInputStream.builder()
            .setInputStream(FileBytes.open(file))
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get()) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new IOException("it passes the limit of 64 MB. Dump the schema without the data");
      }
      String text = new String(bytes, requireNonNullElse(in.getBOMCharsetName(), "UTF-8"));
      if (text.startsWith("PGDMP")) {
        throw new IOException(
            "it is a pg_dump archive. Make SQL of it with pg_restore --schema-only --file");
      }
      return FENCE.matcher(text).replaceAll("");
    } catch (NoSuchFileException e) {
      throw VarveException.wrongSettings("The schema file %s does not exist.", file);
    } catch (IOException e) {
      throw VarveException.wrongSettings("Cannot read %s: %s.", file, VarveException.describe(e));
    }
  }
}

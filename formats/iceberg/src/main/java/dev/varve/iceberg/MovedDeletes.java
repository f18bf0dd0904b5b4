package dev.varve.iceberg;

import static dev.varve.internal.base.sql.Sql.literal;

import dev.varve.internal.base.sql.Session;
import dev.varve.internal.base.sql.Sql;
import dev.varve.internal.base.sql.SqlTemplate;
import dev.varve.internal.base.util.Scratch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.puffin.Blob;
import org.apache.iceberg.puffin.BlobMetadata;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinReader;
import org.apache.iceberg.puffin.PuffinWriter;
import org.apache.iceberg.util.Pair;

/** Gives delete files the new paths of the data files that they name. */
record MovedDeletes(UnaryOperator<String> newPath) {
  byte[] positions(Session session, byte[] file) throws IOException {
    Path before = Files.write(session.scratch().next(".parquet"), file);
    Path after = session.scratch().next(".parquet");
    Sql rows = Sql.of("read_parquet(%s, hive_partitioning = false)", literal(before.toString()));
    List<String> paths =
        session.list(Sql.of("SELECT DISTINCT file_path FROM %s", rows), row -> row.getString(1));
    session.execute(
        SqlTemplate.of(
                """
                COPY (
                  SELECT moved AS file_path, pos FROM ${rows}
                  JOIN (SELECT unnest([${old}]::VARCHAR[]) AS file_path, unnest([${new}]::VARCHAR[]) AS moved) USING (file_path)
                  ORDER BY moved, pos)
                TO ${after} (FORMAT parquet, COMPRESSION zstd, FIELD_IDS {file_path: ${pathId}, pos: ${posId}})\
                """)
            .with("rows", rows)
            .with("old", Sql.list(paths, Sql::literal))
            .with("new", Sql.list(paths, path -> literal(newPath.apply(path))))
            .with("after", literal(after.toString()))
            .with("pathId", MetadataColumns.DELETE_FILE_PATH.fieldId())
            .with("posId", MetadataColumns.DELETE_FILE_POS.fieldId()));
    byte[] moved = Files.readAllBytes(after);
    Scratch.remove(before);
    Scratch.remove(after);
    return moved;
  }

  /** The paths are in the footer, so each vector stays at the offset that its manifests give. */
  byte[] vectors(byte[] file) throws IOException {
    InMemoryOutputFile out = new InMemoryOutputFile();
    try (PuffinReader reader = Puffin.read(new InMemoryInputFile(file)).build();
        PuffinWriter writer =
            Puffin.write(out).setAll(reader.fileMetadata().properties()).build()) {
      for (Pair<BlobMetadata, ByteBuffer> blob : reader.readAll(reader.fileMetadata().blobs())) {
        BlobMetadata old = blob.first();
        Map<String, String> properties = new HashMap<>(old.properties());
        properties.computeIfPresent("referenced-data-file", (key, path) -> newPath.apply(path));
        Blob moved =
            new Blob(
                old.type(),
                old.inputFields(),
                old.snapshotId(),
                old.sequenceNumber(),
                blob.second(),
                null,
                properties);
        if (writer.write(moved).offset() != old.offset()) {
          throw new IOException("Its vectors do not lie end to end");
        }
      }
    }
    return out.toByteArray();
  }
}

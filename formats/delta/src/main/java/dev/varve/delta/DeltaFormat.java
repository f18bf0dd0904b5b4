package dev.varve.delta;

import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.LakeAccess;
import dev.varve.internal.format.TableFormat;

/** Opens lakes of Delta tables. */
public final class DeltaFormat implements TableFormat {
  @Override
  public String name() {
    return "delta";
  }

  @Override
  public Catalog open(LakeAccess lake) {
    return new DeltaCatalog(lake, lake.catalog().isEmpty() ? null : new GlueEntries(lake));
  }
}

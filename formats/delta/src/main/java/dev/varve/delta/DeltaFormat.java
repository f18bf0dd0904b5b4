package dev.varve.delta;

import dev.varve.Recovery;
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
    return catalog(lake);
  }

  private static DeltaCatalog catalog(LakeAccess lake) {
    return new DeltaCatalog(lake, lake.catalog().isEmpty() ? null : new GlueEntries(lake));
  }

  @Override
  public Recovery recover(LakeAccess lake) {
    try (DeltaCatalog catalog = catalog(lake)) {
      return catalog.recover();
    }
  }
}

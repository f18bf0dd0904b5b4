package dev.varve.hudi;

import dev.varve.Recovery;
import dev.varve.internal.format.Catalog;
import dev.varve.internal.format.LakeAccess;
import dev.varve.internal.format.TableFormat;

/** Opens Hudi lakes, in which each table is the folder {@code namespace/name}. */
public final class HudiFormat implements TableFormat {
  @Override
  public String name() {
    return "hudi";
  }

  @Override
  public Catalog open(LakeAccess lake) {
    return catalog(lake);
  }

  private static HudiCatalog catalog(LakeAccess lake) {
    return new HudiCatalog(lake, lake.catalog().isEmpty() ? null : new GlueRegistry(lake));
  }

  @Override
  public Recovery recover(LakeAccess lake) {
    try (HudiCatalog catalog = catalog(lake)) {
      return catalog.recover();
    }
  }
}

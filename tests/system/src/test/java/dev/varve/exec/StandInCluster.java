package dev.varve.exec;

import dev.varve.internal.config.Config;
import dev.varve.internal.exec.Cluster;
import dev.varve.internal.exec.Stage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.commons.lang3.SerializationUtils;

/** Takes Spark's place in this process. It runs some tasks twice, as a real cluster may. */
public final class StandInCluster implements Cluster, Cluster.Kind {
  private static final Path DISK = Path.of("target", "executor").toAbsolutePath();
  private static final Map<Path, Queue<Stage>> STAGES = new ConcurrentHashMap<>();

  private Queue<Stage> record = new ConcurrentLinkedQueue<>();

  /** The stages that are run on a lake from now on. */
  static Queue<Stage> watch(Path lake) {
    Queue<Stage> stages = new ConcurrentLinkedQueue<>();
    STAGES.put(lake, stages);
    return stages;
  }

  @Override
  public String name() {
    return "spark";
  }

  @Override
  public Cluster open(Config config) {
    record = STAGES.getOrDefault(Path.of(config.lakeFolder().text()), record);
    return this;
  }

  @Override
  public int slots() {
    return 2;
  }

  @Override
  public List<byte[]> run(Stage stage) {
    record.add(stage);
    Stage arrived = SerializationUtils.clone(stage);
    List<byte[]> results = new ArrayList<>();
    for (int task = 0; task < stage.tasks(); task++) {
      results.add(arrived.run(task, DISK));
      if ((record.size() + task) % 7 == 0) {
        arrived.run(task, DISK);
      }
    }
    return results;
  }

  @Override
  public void close() {}
}

package dev.varve.faults;

import dev.varve.testing.Pipeline;

/** Small input that makes a run write to every table, the ledger and the rejects included. */
enum Workload {
  /** Creates the catalog and the tables. */
  FIRST_RUN {
    @Override
    void prepare(Pipeline pipeline) {
      pipeline.settings(SETTINGS);
      pipeline.write(
          "items/LOAD00000001.csv",
          """
          ts,id,name,price
          2024-03-01 00:00:00,1,bolt,10
          2024-03-01 00:00:00,2,nut,20
          2024-03-01 00:00:00,3,rivet,30
          """);
      pipeline.write(
          "items/20240303-000000000.csv",
          """
          Op,ts,id,name,price
          U,2024-03-03 00:00:00,1,bolt,11
          I,2024-03-03 00:00:00,,keyless,0
          I,2024-03-03 00:00:00,4,washer,40
          """);
    }
  },

  /** Brings a reload that lacks a key, a late change, a new column and a wider type. */
  LATER_RUN {
    @Override
    void prepare(Pipeline pipeline) {
      FIRST_RUN.prepare(pipeline);
      pipeline.run();
      pipeline.write(
          "items/LOAD00000001.csv",
          """
          ts,id,name,price
          2024-03-05 00:00:00,1,bolt,11
          2024-03-05 00:00:00,2,nut,21
          2024-03-05 00:00:00,4,washer,40
          """);
      pipeline.write(
          "items/20240306-000000000.csv",
          """
          Op,ts,id,name,price,colour
          U,2024-03-02 00:00:00,1,late,10,
          U,yesterday,2,nut,22,
          D,2024-03-06 00:00:00,4,,,
          I,2024-03-06 00:00:00,5,screw,0.5,grey
          """);
    }
  };

  static final String SETTINGS = "defaults: {key: [id], time: ts}\n";

  /** Does all that comes before the run in question. */
  abstract void prepare(Pipeline pipeline);
}

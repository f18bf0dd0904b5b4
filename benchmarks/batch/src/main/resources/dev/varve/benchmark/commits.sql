-- Many small commits on top of source.sql's load. Change i goes to a row of its own, far from that of change i - 1.
CREATE OR REPLACE VIEW changes AS
SELECT range * 7919 % getvariable('end_row') AS n, 1 AS revision, range % 10 = 0 AS deletes,
  change_time(range) AS changed_at, range // ${commit_rows} AS batch
FROM range(${changes});

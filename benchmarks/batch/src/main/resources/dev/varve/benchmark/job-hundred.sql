-- A hundred of the newest 10,000 rows, which an ascending key keeps together.
CREATE MACRO gap() AS least(getvariable('end_row'), 10000) // 100;

CREATE OR REPLACE VIEW changes AS
SELECT getvariable('end_row') - 1 - range * gap() AS n, 1 AS revision, range % 10 = 0 AS deletes,
  change_time(range) AS changed_at, 0 AS batch
FROM range(100);

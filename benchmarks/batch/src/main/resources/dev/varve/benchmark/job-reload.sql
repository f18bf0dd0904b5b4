-- A second load, in which 1% of the rows differ and 0.1% are missing.
CREATE OR REPLACE MACRO is_deleted(n) AS n % 1000 = 1;

CREATE OR REPLACE VIEW changes AS
SELECT n, 1 AS revision, is_deleted(n) AS deletes, reload_time() AS changed_at, 0 AS batch
FROM numbers WHERE is_changed(n) OR is_deleted(n);

-- A second load, in which 1% of the rows differ and 0.1% are missing.
CREATE OR REPLACE VIEW changes AS
SELECT n, 1 AS revision, n % 1000 = 1 AS deletes, reload_time() AS changed_at, 0 AS batch
FROM numbers WHERE n % 100 = 0 OR n % 1000 = 1;

-- Each of ten batches, an hour apart, changes another 1% of the rows, inserts 0.1%, and brings an older change for 0.1%
-- that the batch before has updated. None is for a deleted key, which a plain MERGE would bring back to life.
CREATE OR REPLACE VIEW changes AS
SELECT n, 2 AS revision, n % 1000 < 10 AS deletes, change_time(n) + to_hours(n % 100) AS changed_at, n % 100 AS batch
FROM numbers WHERE n % 100 < 10
UNION ALL
SELECT getvariable('end_row') + n, 0, false, change_time(n) + to_hours(n % 1000), n % 1000
FROM numbers WHERE n % 1000 < 10
UNION ALL
SELECT n, 1, false, change_time(n) - INTERVAL 6 HOUR, n % 100 + 1 FROM numbers WHERE n % 1000 BETWEEN 100 AND 108;

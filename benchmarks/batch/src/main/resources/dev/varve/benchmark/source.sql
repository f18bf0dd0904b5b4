-- The source table through time. Row n at a given revision always has the same values, so the input files and the
-- expected tables are both views of these macros. As it stands it gives a 1% merge; Generator replaces parts of it for
-- other jobs and tables.

CREATE MACRO row_key(n) AS md5(n::VARCHAR);

CREATE MACRO pick(n, revision, salt, choices) AS (hash(n * 128 + revision * 32 + salt) % choices::UBIGINT)::BIGINT;

-- Adds the 20 data columns to a table that has n and revision.
CREATE MACRO order_values(revisions) AS TABLE
SELECT
  *,
  row_key(n) AS id,
  n AS order_number,
  pick(n, 0, 1, 2000000) AS customer_id,
  pick(n, 0, 2, 50000)::INTEGER AS product_id,
  pick(n, 0, 3, 400)::INTEGER AS store_id,
  (1 + pick(n, revision, 4, 100))::INTEGER AS quantity,
  revision::INTEGER AS edits,
  (pick(n, 0, 5, 100000) * 0.01)::DECIMAL(9, 2) AS unit_price,
  (pick(n, revision, 6, 10000000) * 0.01)::DECIMAL(18, 2) AS total,
  (nullif(pick(n, revision, 7, 8), 0) * 0.05)::DECIMAL(5, 2) AS discount,
  pick(n, 0, 8, 1000000) / 1000 AS weight,
  (pick(n, revision, 9, 50) / 10)::FLOAT AS rating,
  pick(n, 0, 10, 10) = 0 AS is_gift,
  ['new', 'paid', 'packed', 'shipped', 'returned'][1 + pick(n, revision, 11, 5)] AS status,
  ['DE', 'FR', 'GB', 'JP', 'US', 'BR', 'IN', 'ZA'][1 + pick(n, 0, 12, 8)] AS country,
  'customer' || pick(n, 0, 1, 2000000) || '@example.com' AS email,
  CASE WHEN pick(n, revision, 13, 4) = 0 THEN 'Leave at door ' || pick(n, revision, 14, 100000) END AS note,
  DATE '2020-01-01' + pick(n, revision, 15, 1500)::INTEGER AS ship_date,
  TIMESTAMP '2020-01-01' + to_seconds(pick(n, 0, 16, 100000000)) AS created_at,
  TIMESTAMP '2023-06-01' + to_microseconds(pick(n, revision, 17, 10000000000000)) AS updated_at
FROM query_table(revisions);

CREATE MACRO with_values(revisions) AS TABLE FROM order_values(revisions);

CREATE MACRO load_time() AS TIMESTAMP '2024-03-01';
CREATE MACRO change_time(n) AS TIMESTAMP '2024-03-02' + to_microseconds(n);
CREATE MACRO reload_time() AS TIMESTAMP '2024-03-03';

-- DMS writes its time column as text, in Parquet too.
CREATE MACRO stamp(moment) AS strftime(moment, '%Y-%m-%d %H:%M:%S.%f');

-- Changes are spread evenly, so they touch every file and row group of the load.
CREATE MACRO is_changed(n) AS n % 100 = 0;
CREATE MACRO is_deleted(n) AS n % 1000 = 0;

CREATE VIEW numbers AS SELECT range AS n FROM range(getvariable('first_row'), getvariable('end_row'));

CREATE VIEW after_load AS SELECT n, 0 AS revision FROM numbers;

CREATE VIEW changes AS
SELECT n, 1 AS revision, is_deleted(n) AS deletes, change_time(n) AS changed_at, 0 AS batch FROM numbers
WHERE is_changed(n);

-- The input files.

CREATE VIEW load_file AS SELECT stamp(load_time()) AS ts, * EXCLUDE (n, revision) FROM with_values(after_load);

CREATE VIEW this_batch AS FROM changes WHERE batch = coalesce(getvariable('batch'), 0);

CREATE VIEW merge_file AS
SELECT 'U' AS Op, stamp(changed_at) AS ts, * EXCLUDE (n, revision, deletes, changed_at, batch)
FROM with_values(this_batch) WHERE NOT deletes
UNION ALL BY NAME
SELECT 'D' AS Op, stamp(changed_at) AS ts, id FROM with_values(this_batch) WHERE deletes
ORDER BY ts;

-- The rows keep the order of the first load, which a join with the changes would not promise.
CREATE VIEW after_reload AS SELECT n, is_changed(n)::INTEGER AS revision FROM numbers WHERE NOT is_deleted(n);

CREATE VIEW reload_file AS SELECT stamp(reload_time()) AS ts, * EXCLUDE (n, revision) FROM with_values(after_reload);

-- What the tables must hold.

CREATE VIEW mirror_after_load AS FROM with_values(after_load);

CREATE VIEW history_after_load AS
SELECT *, load_time() AS _valid_from, NULL::TIMESTAMP AS _valid_to, true AS _is_current FROM mirror_after_load;

CREATE VIEW changed_versions AS
SELECT n, revision, changed_at AS _valid_from, lead(changed_at) OVER (PARTITION BY n ORDER BY changed_at) AS _valid_to,
  _valid_to IS NULL AS _is_current
FROM (
  SELECT n, revision, deletes, changed_at FROM changes
  UNION
  SELECT n, 0, false, load_time() FROM changes WHERE n < getvariable('end_row'))
QUALIFY NOT deletes;

CREATE VIEW history_after_merge AS
FROM history_after_load ANTI JOIN with_values(changes) USING (id)
UNION ALL BY NAME
FROM with_values(changed_versions);

CREATE VIEW mirror_after_merge AS
SELECT * EXCLUDE (_valid_from, _valid_to, _is_current) FROM history_after_merge WHERE _is_current;

-- A table that comes as a load each day, from day 1. Each later day changes another 1% of the rows, and lacks another 0.1%, which
-- are back the day after. The variable day says which day it is, and changing whether any row changes or is missing at all.

CREATE MACRO day_time(day) AS load_time() + to_days((day - 1)::INTEGER);

-- Row n changes on each day after the first that ends in the same two digits.
CREATE MACRO revision_on(n, day) AS
if(getvariable('changing'), (day - n % 100 + 100) // 100 - (101 - n % 100) // 100, 0);

CREATE MACRO is_missing(n, day) AS getvariable('changing') AND day > 1 AND n % 1000 = (day + 50) % 1000;

CREATE VIEW today AS
SELECT n, revision_on(n, getvariable('day')) AS revision FROM numbers WHERE NOT is_missing(n, getvariable('day'));

CREATE VIEW mirror_today AS SELECT * EXCLUDE (n, revision) FROM with_values(today);

CREATE VIEW daily_file AS SELECT stamp(day_time(getvariable('day'))) AS ts, * FROM mirror_today;

-- Every 1,000th row goes through the same, so the days are compared for only the first thousand.
CREATE VIEW daily_versions AS
SELECT n, revision, _valid_from, _valid_to, _valid_to IS NULL AS _is_current
FROM numbers JOIN (
  SELECT first, revision_on(first, day) AS revision, day_time(day) AS _valid_from,
    lead(_valid_from) OVER (PARTITION BY first ORDER BY day) AS _valid_to
  FROM range(1000) AS rows(first), range(1, getvariable('day') + 1) AS days(day)
  WHERE day = 1 OR revision_on(first, day) <> revision_on(first, day - 1) OR is_missing(first, day) <> is_missing(first, day - 1)
  QUALIFY NOT is_missing(first, day)) ON n % 1000 = first;

CREATE VIEW history_today AS FROM with_values(daily_versions);

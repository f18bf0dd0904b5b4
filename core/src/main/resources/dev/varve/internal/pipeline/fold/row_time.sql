-- Dates each version by its row's own time, where that is after the previous version's date, and otherwise by t.
--
-- The previous date is itself either an own time or a t. Mostly it does not matter which, and the verdict is
-- plain. Where it does, this own time counts just if the previous one did, so the last plain verdict carries over.
--
-- Takes  versions (see versions.sql), in which own is the row's own time
-- Gives  its columns, verdict and valid_from
--
-- ${key}  the key's columns
SELECT *,
       CASE WHEN last_value(verdict IGNORE NULLS) OVER (by_key ROWS UNBOUNDED PRECEDING)
            THEN own ELSE t END AS valid_from
FROM (SELECT *,
             CASE WHEN own IS NULL THEN false
                  -- It is after both dates that the previous version can have.
                  WHEN lag(t) OVER by_key IS NULL OR own > lag(t) OVER by_key THEN true
                  -- It is after neither.
                  WHEN lag(own) OVER by_key IS NULL OR own <= lag(own) OVER by_key THEN false
             END AS verdict
      FROM versions WINDOW by_key AS (PARTITION BY ${key} ORDER BY n))
WINDOW by_key AS (PARTITION BY ${key} ORDER BY n)

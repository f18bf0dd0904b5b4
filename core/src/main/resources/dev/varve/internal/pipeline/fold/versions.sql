-- Makes a history's rows: each state lasts until its key's next one begins.
--
-- Takes  ${states}
-- Gives  versions
--
-- ${key}       the key's columns
-- ${ownTime}   the time in the row_time column, unless it is after t. NULL without that setting
-- ${versions}  ignore.sql, or all of opened
-- ${dated}     row_time.sql, or all of versions with t as valid_from
-- ${columns}   the source's columns. A delete's row shows the values that were deleted
-- ${more}      further columns, each after a comma
-- ${onlyLive}  leaves out the deletes' own rows, once they have ended the versions before them.
--                Empty if the history records deletes
WITH opened AS (
  -- A seed's t is a version's date already.
  SELECT *, CASE WHEN op = 'U' AND tier >= 0 THEN ${ownTime} END AS own FROM ${states}),
versions AS (${versions}),
dated AS (${dated})
SELECT ${columns},
       valid_from,
       lead(valid_from) OVER by_key AS valid_to,
       CASE lead(op) OVER by_key
         WHEN 'U' THEN 'update' WHEN 'D' THEN 'delete' WHEN 'I' THEN 'imputed' WHEN 'T' THEN 'truncate'
       END AS ended_by,
       op <> 'U' AS is_deleted ${more}
FROM dated WINDOW by_key AS (PARTITION BY ${key} ORDER BY n) ${onlyLive}

-- Finds the version that comes after each imported one. A version that begins later cuts the one before it short.
--
-- Takes  ${versions}: the key's columns, input, row_no, op, stamp (the start) and ends
-- Gives  those but the key, and next_start, lasts, successor (the next version's start), next_input and next_row
--
-- ${key}        the key's columns
-- ${nextStart}  when a version would begin that followed this one at once
SELECT input, row_no, op, stamp, ends,
       ${nextStart} AS next_start,
       ${nextStart} > stamp AS lasts,
       lead(stamp) OVER by_key AS successor,
       lead(input) OVER by_key AS next_input,
       lead(row_no) OVER by_key AS next_row
FROM ${versions}
-- Versions with one start are in the fold's order, so that the one which wins there also gives the end.
WINDOW by_key AS (PARTITION BY ${key} ORDER BY stamp, ${nextStart} > stamp, row_no, input)

-- For each row that lacks a value which an expression needs: whether its key was inside the filter, and its values.
--
-- Takes  ${filled}: the fold's events, with their values filled in
--        ${open}: the input and row_no of those rows. They say nothing of which side their key is on
-- Gives  input, row_no, was_inside and stored
--
-- ${key}    the key's columns
-- ${names}  the folded names of the columns that are wanted
-- ${texts}  their values, as text
WITH marked AS (
  SELECT *, op = 'U' AND (input, row_no) IN (SELECT (input, row_no) FROM ${open}) AS is_open FROM ${filled}),
-- After a key change, the row is on the side on which its old key was.
moved AS (
  SELECT input, row_no, any_value(side) AS old_side
  FROM (SELECT input, row_no, op,
               coalesce(last_value(CASE WHEN NOT is_open THEN op = 'U' END IGNORE NULLS) OVER earlier,
                        CASE WHEN period > 0 THEN false END) AS side
        FROM marked WINDOW earlier AS (PARTITION BY ${key} ORDER BY n ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING))
  WHERE op = 'D' GROUP BY ALL),
sided AS (
  SELECT *,
         -- A load leaves out the rows that are outside, so a key that has no event after one was outside.
         coalesce(last_value(CASE WHEN NOT is_open THEN op = 'U' WHEN moves THEN old_side END IGNORE NULLS) OVER so_far,
                  CASE WHEN period > 0 THEN false END) AS was_inside
  FROM marked LEFT JOIN moved USING (input, row_no)
  WINDOW so_far AS (PARTITION BY ${key} ORDER BY n ROWS UNBOUNDED PRECEDING))
SELECT DISTINCT ON (input, row_no) input, row_no, was_inside, MAP([${names}]::VARCHAR[], [${texts}]::VARCHAR[]) AS stored
FROM sided WHERE is_open

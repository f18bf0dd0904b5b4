-- Finds all keys that a chain of key changes joins to some keys, in either direction. Each step along a chain reads
-- all links, and id = id + 1 makes a chain as long as the table. So a long chain is not followed: it brings all links.
--
-- Takes  ${wanted}: the key's columns
--        ${links}: the key's columns, input and row_no of each event that moves. The old key and the new key of
--          one change have the same input and row_no
-- Gives  the key's columns, of at least the wanted keys and those joined to them
--
-- ${key}      the key's columns
-- ${far}      those of far
-- ${sameKey}  whether family and near have the same key
-- ${longest}  the most steps to take
WITH RECURSIVE family AS (
  SELECT ${key}, 0 AS steps FROM ${wanted}
  UNION
  SELECT ${far}, steps + 1 FROM family
  JOIN ${links} near ON ${sameKey}
  JOIN ${links} far USING (input, row_no)
  WHERE steps < ${longest}),
reached AS (SELECT ${key}, min(steps) AS steps FROM family GROUP BY ${key})
SELECT ${key} FROM reached
UNION
SELECT ${key} FROM ${links} WHERE (SELECT max(steps) FROM reached) = ${longest}

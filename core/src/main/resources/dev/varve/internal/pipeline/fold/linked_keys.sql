-- Finds all keys that a chain of key changes joins to some keys, in either direction.
--
-- Takes  ${wanted}: the key's columns
--        ${links}: the key's columns, input and row_no of each event that moves. The old key and the new key of
--          one change have the same input and row_no
-- Gives  the key's columns, of the wanted keys and those joined to them
--
-- ${far}      the key's columns of far
-- ${sameKey}  whether family and near have the same key
WITH RECURSIVE family AS (
  FROM ${wanted}
  UNION
  SELECT ${far} FROM family
  JOIN ${links} near ON ${sameKey}
  JOIN ${links} far USING (input, row_no))
FROM family

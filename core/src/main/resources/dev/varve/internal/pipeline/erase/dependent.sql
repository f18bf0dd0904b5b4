-- Finds the partial updates that build on an erased change, or on another such update, and the deletes that end them.
--
-- Takes  ${filled}: some keys' events in the fold's order
--        ${judged}: the same events, each with erased, and partial: whether it is a partial update that does not say
--          whose its row is
--        ${arrivals}: the events of all key changes, likewise
--        ${deletes}: input, row_no and the key of the deletes that have values, and do not say whose they are
-- Gives  input, row_no, the key, and role: an update 'follows' the erased change or 'moves' its row from another key,
--        and a delete 'ends' it
--
-- ${key}         the key's columns
-- ${ownKey}      those of e
-- ${sameKey}     whether e and judged have the same key
-- ${unnumbered}  the row_no of the events that the fold adds for the repeats of a load's row
WITH marked AS (
  SELECT ${ownKey}, n, e.op, e.input, e.row_no, erased IS TRUE AS erased, link IS NOT NULL AS linked,
         -- An update that changes the key builds on the old key's row, and not on this one's.
         partial IS TRUE AND NOT linked AS follows
  FROM ${filled} e
  LEFT JOIN ${judged} judged
    ON ${sameKey} AND e.input = judged.input AND e.row_no IN (judged.row_no, ${unnumbered})),
traced AS (
  SELECT *, last_value(CASE WHEN NOT follows THEN erased END IGNORE NULLS) OVER so_far AS after_erased,
         -- Debezium sends a delete of the old key ahead of a key change.
         last_value(CASE WHEN NOT follows AND op = 'U' THEN erased END IGNORE NULLS) OVER so_far AS row_was_erased
  FROM marked WINDOW so_far AS (PARTITION BY ${key} ORDER BY n ROWS UNBOUNDED PRECEDING))
SELECT input, row_no, ${key}, 'follows' AS role FROM traced WHERE follows AND after_erased
UNION ALL
SELECT input, row_no, ${key}, 'ends' FROM traced
WHERE op = 'D' AND row_was_erased AND [row(input, row_no, ${key})] IN (SELECT [row(input, row_no, ${key})] FROM ${deletes})
UNION ALL
SELECT input, row_no, ${key}, 'moves' FROM ${arrivals}
SEMI JOIN (FROM traced WHERE op = 'D' AND linked AND row_was_erased) departures USING (input, row_no)
WHERE partial

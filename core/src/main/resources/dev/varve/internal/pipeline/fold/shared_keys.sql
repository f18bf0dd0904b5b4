-- Finds each insert that its key's next change, in the same transaction, deletes.
--
-- Takes  ${changes}: the events that have a position of Oracle's, which begins with the commit's
-- Gives  the key's columns, arrival (the insert's seq) and departure (the delete's)
--
-- ${key}  the key's columns
SELECT ${key}, seq AS arrival, lead(seq) OVER by_key AS departure
FROM (SELECT DISTINCT ${key}, seq, op, inserts FROM ${changes})
WINDOW by_key AS (PARTITION BY ${key} ORDER BY seq, op)
QUALIFY inserts AND lead(op) OVER by_key = 'D' AND split_part(departure, ' ', 1) = split_part(seq, ' ', 1)

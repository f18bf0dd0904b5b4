-- Finds the new rows that belong before their key's kept state, whose earlier changes retention has removed.
--
-- Takes  ${rows}: the key, input, row_no, t, seq and moves of the rows that may be so early, and
--          own_hashes, old_hashes    those of its key, and of the key that its before-image names
--          ordered_from, ordered_to  the times between which only a sequence orders changes. NULL if none does
--        ${states}: see KeptStates
-- Gives  the key, input, row_no, own_expired and old_expired of each row of which a side belongs before that state
--
-- ${key}  the key's columns
SELECT ${key}, input, row_no, bool_or(is_own) AS own_expired, bool_or(NOT is_own) OR NOT bool_or(moves) AS old_expired
FROM (SELECT *, true AS is_own, unnest(own_hashes) AS hash FROM ${rows}
      UNION ALL SELECT *, false, unnest(old_hashes) FROM ${rows} WHERE moves)
JOIN ${states} USING (hash)
WHERE CASE WHEN since >= ordered_from AND since < ordered_to AND coalesce(seq, '') <> since_seq
             THEN coalesce(seq, '') < since_seq
           WHEN t <> since THEN t < since
           WHEN seq <> since_seq THEN seq < since_seq
           -- The kept row no longer shows that it changed a key, so a copy of that change would count again.
           ELSE ended OR moves END
GROUP BY ALL

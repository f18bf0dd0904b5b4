-- Keeps the pairs of shared_keys.sql whose insert came to a key that another row held. Whichever row is deleted, a pair
-- leaves its key as live as it found it. So all pairs can be left out, as K, to see whether it was held.
--
-- Takes  ${pairs}, and ${filled}: fill.sql over their keys' events, with K for those in pairs
-- Gives  some of the pairs
--
-- ${key}      the key's columns
-- ${sameKey}  whether pair and held have the same key
WITH ${filled},
held AS (
  FROM (SELECT ${key}, n, op, NULL AS seq FROM filled
        UNION ALL
        SELECT ${key}, n, NULL, seq FROM ordered WHERE op = 'K')
  QUALIFY last_value(op IGNORE NULLS) OVER (PARTITION BY ${key} ORDER BY n ROWS UNBOUNDED PRECEDING) = 'U')
FROM ${pairs} pair SEMI JOIN held ON ${sameKey} AND held.seq = arrival

-- Orders the changes of a transaction that MySQL has compressed. They share one offset in the binlog, and their row
-- numbers start again with each statement. That shows where a lower number was sent later, and is no copy: it was
-- captured later, or is another kind of change that can follow the one before. The changes at that offset then count
-- in the order of their sending.
--
-- Takes  ${placed} (see order.sql)
-- Gives  the same events, some with another seq
--
-- ${key}     the key's columns
-- ${offset}  the part of seq before its row number; NULL unless it is a position in a binlog
-- ${values}  a hash of the event's values
SELECT * EXCLUDE (log_offset, is_copy, starts_again)
         REPLACE (CASE WHEN bool_or(starts_again) OVER (PARTITION BY ${key}, server, log_offset)
                       THEN log_offset || ' ' || lpad(coalesce(captured, 0)::VARCHAR, 20, '0') ELSE seq END AS seq)
FROM (SELECT *, log_offset IS NOT NULL AND NOT is_copy AND seq < lag(seq) OVER as_sent
                AND (captured > lag(captured) OVER as_sent
                     -- Only a free key can be taken, and only a live row updated. Else the files' names mislead.
                     OR CASE WHEN lag(op) OVER as_sent = 'D' THEN op = 'U' AND (inserts OR link IS NOT NULL)
                             ELSE op = 'D' OR (lag(inserts) OVER as_sent AND NOT inserts) END) AS starts_again
      FROM (SELECT *, ${offset} AS log_offset,
                   row_number() OVER (PARTITION BY ${key}, server, seq, op, inserts, ${values}
                                      ORDER BY captured, name_rank, place, path_rank) > 1 AS is_copy
            FROM (${placed}))
      WINDOW as_sent AS (PARTITION BY ${key}, server, log_offset, is_copy ORDER BY captured, name_rank, place, path_rank))

-- Says whether stretches.sql is needed. That step costs two sorts, and in a steady stream it finds nothing.
--
-- Takes  ${events}
-- Gives  1 if some key's log positions may have restarted, and otherwise 0
--
-- ${pause}  as in stretches.sql
SELECT count(*)
FROM (SELECT bool_or(snapshot OR seq IS NULL)
             OR min(server) <> max(server)
             OR count(server) < count(*)
             OR max(stamp) - min(stamp) > ${pause} AS restarts
      -- Seeds and tombstones have no position of their own.
      FROM ${events} WHERE tier >= 0 AND op <> 'X')
WHERE restarts

-- Completes each key's events: adds imputed deletes, makes times rise, and fills in unavailable values.
-- These are steps of a WITH, which states.sql or inherit.sql ends.
--
-- Takes  ${ordered}: order.sql
-- Gives  filled: ${columns}, n, t, op, period, tier, input, row_no, moves and patch
--
-- ${key}      the key's columns
-- ${imputed}  impute.sql. Empty if no whole load follows any event
-- ${timed}    all of complete. A delete that has a deleted_at takes that time, but none later than its key's next
--               event: the broker's clock is not the source's, so it must not push later changes along
--               A snapshot's row, and a delete that it imputes, is dated no later than the changes after it
-- ${op}       op, but T for the deletes that a stated truncate causes
-- ${columns}  the columns to carry. Those that can be unavailable go through fill_value.sql
${ordered},
complete AS (FROM ordered WHERE op <> 'K' ${imputed}),
timed AS (${timed}),
filled AS (
  SELECT ${columns}, n,
         -- An event that a sequence puts after a later time takes that time, so that no version runs backwards.
         max(t) OVER so_far AS t,
         ${op} AS op, period, tier, input, row_no, moves, patch
  FROM timed WINDOW so_far AS (PARTITION BY ${key} ORDER BY n ROWS UNBOUNDED PRECEDING))

-- Keeps a version while loads repeat its row, in a table without a key.
--
-- Equal rows cannot be told apart, so they are counted: each adds one when it comes, and takes one away when it ends.
-- The nth copy of a row has a version for as long as there are at least n.
--
-- Takes  ${rows}: what keyless.sql gives, with all the rows that equal any of them
-- Gives  versions, and t
--
-- ${columns}  the source's columns
WITH steps AS (
  SELECT ${columns}, step.t AS t, sum(step.change)::BIGINT AS change, max(step.ended_by) AS ended_by,
         max(step.own) AS own
  FROM (SELECT ${columns},
               unnest([{t: t, change: 1, ended_by: NULL, own: valid_from},
                       {t: valid_to, change: -1, ended_by: ended_by, own: NULL}]) AS step
        FROM ${rows})
  WHERE step.t IS NOT NULL
  GROUP BY ${columns}, step.t
  -- A load ends a row and repeats it at one instant, which is no step.
  HAVING sum(step.change) <> 0),
counted AS (
  SELECT *, (sum(change) OVER (PARTITION BY ${columns} ORDER BY t))::BIGINT AS copies FROM steps),
-- A copy's steps alternate: it comes, and it goes.
of_copies AS (
  SELECT *, unnest(range(least(copies, copies - change), greatest(copies, copies - change))) AS nth FROM counted)
SELECT ${columns},
       -- A row that comes back has its old time, which is before the end of its last version.
       CASE WHEN own <= lag(t) OVER by_copy THEN t ELSE own END AS valid_from,
       lead(t) OVER by_copy AS valid_to,
       lead(ended_by) OVER by_copy AS ended_by,
       false AS is_deleted,
       t
FROM of_copies
WINDOW by_copy AS (PARTITION BY ${columns}, nth ORDER BY t)
QUALIFY change > 0

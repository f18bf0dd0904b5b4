-- Makes versions for a table without a key: each row stays until a truncate, or a load that replaces all rows.
-- Under mode: replace, copies.sql then joins the versions of a row that is repeated.
--
-- Takes  ${events}, each also with truncated: the time of the first truncate after it, or NULL
-- Gives  versions, and t
--
-- ${columns}    the source's columns
-- ${ownTime}    as in versions.sql
-- ${replaced}   the time of the first load after the event that replaces all rows, or NULL
-- ${stated}     whether that load stands for a stated truncate
FROM (SELECT ${columns},
             coalesce(${ownTime}, t) AS valid_from,
             least(replaced, truncated)::BIGINT AS valid_to,
             (CASE WHEN truncated = valid_to OR (replaced = valid_to AND ${stated}) THEN 'truncate'
                   WHEN replaced = valid_to THEN 'imputed' END)::VARCHAR AS ended_by,
             false AS is_deleted,
             t
      FROM (SELECT *, (${replaced})::BIGINT AS replaced FROM ${events}))
-- A row that lasted no time has no version.
WHERE valid_to IS NULL OR valid_from < valid_to

-- Adds one to ${n}. A comment may name a ${place} that is never filled.

SELECT
  -- Here too.
  ${n} + 1

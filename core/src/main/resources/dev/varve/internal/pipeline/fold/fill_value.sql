-- One column of fill.sql: an unavailable value is the last that the key had.
--
-- Takes  op, tier, moves and the window so_far
-- Gives  the value
--
-- ${value}    the column
-- ${missing}  whether the event's list of missing columns names it
CASE
  -- A seed stays as it is. That holds for a deleted key's too: with 'deletes: record', history shows its last values.
  WHEN tier < 0 THEN ${value}
  -- The struct tells a value that is NULL from one that is unavailable: IGNORE NULLS skips only the second.
  -- After a key change, inherit.sql has put the old key's value in the event that moves.
  ELSE (last_value(CASE WHEN op <> 'U' OR moves OR NOT ${missing}
                     -- A delete forgets the value.
                     THEN {'v': CASE WHEN op = 'U' THEN ${value} END}
                   END IGNORE NULLS) OVER so_far).v
END

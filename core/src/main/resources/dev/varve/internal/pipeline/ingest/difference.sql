-- Compares the rows of a reload's part in full with some stored rows, and gives only those that the other side lacks.
--
-- Takes  ${new}: any columns, of which input is never NULL, and contents
--        ${old}: (input, row_no, contents) and the key's columns. Contents that are NULL equal no others
-- Gives  either a new row's ${columns}, or a stored row's key, old_input, old_row and old_digest
--
-- ${sameKey} compares what the contents leave out
-- ${copy}    tells rows with the same contents apart, so that each is paired once, as ${sameCopy} asks
-- ${digest}  a hash of the stored row's contents, by which it may still be paired with another part's row
SELECT ${columns}, old.input AS old_input, old.row_no AS old_row, ${digest} AS old_digest
FROM (SELECT *, ${copy} AS copy FROM ${new}) new
FULL JOIN (SELECT *, ${copy} AS copy FROM ${old}) old 
  ON ${sameKey} AND new.contents = old.contents AND ${sameCopy}
WHERE new.input IS NULL OR old.input IS NULL

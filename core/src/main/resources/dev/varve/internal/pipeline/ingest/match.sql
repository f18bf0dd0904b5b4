-- Pairs new rows with stored rows that have the same contents, and gives both sides of the pairs as sets.
--
-- Takes  ${new} and ${old}: (input, row_no, contents)
-- Gives  (input, holder, word, bits): for a new input, 64 of the holder's rows that are paired with its own.
--          Where the holder is that input, they are its own rows
--
-- ${copy}                tells rows with the same contents apart, so that each is paired once
-- ${newWord}, ${newBit}  a row's place in its set, and likewise ${oldWord} and ${oldBit}
SELECT input, coalesce(old_input, input) AS holder, coalesce(old_word, new_word) AS word,
       (CASE WHEN old_input IS NULL THEN bit_or(new_bit) ELSE bit_or(old_bit) END)::BIT::BIGINT AS bits
FROM (SELECT new.input, ${newWord} AS new_word, ${newBit} AS new_bit,
             old.input AS old_input, ${oldWord} AS old_word, ${oldBit} AS old_bit
      FROM (SELECT *, ${copy} AS copy FROM ${new}) new
      JOIN (SELECT *, ${copy} AS copy FROM ${old}) old USING (contents, copy))
GROUP BY GROUPING SETS ((input, new_word), (input, old_input, old_word))

SELECT store_id, count(*), sum(quantity), sum(edits) FROM ${table} stored GROUP BY store_id ORDER BY store_id;

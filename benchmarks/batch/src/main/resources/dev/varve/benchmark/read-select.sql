SELECT customer_id, quantity, edits FROM ${table} stored WHERE id = ${key};

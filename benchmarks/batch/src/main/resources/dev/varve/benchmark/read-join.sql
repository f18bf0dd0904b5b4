SELECT count(*), sum(one.quantity * other.quantity)
FROM ${table} one JOIN ${table} other ON one.product_id = other.order_number;

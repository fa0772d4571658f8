create table sale (id bigint primary key, product_id bigint, quantity int, sold_at timestamp, view_count bigint);
insert into sale values
    (1, 1, 2, timestamp '2020-01-01 10:00:00', 10),
    (2, 2, 3, timestamp '2020-01-02 10:00:00', 0),
    (3, 2, 4, timestamp '2020-01-03 10:00:00', 0);

create table product (id bigint primary key, name varchar(40), view_count bigint);
insert into product values (1, 'kettle', 100), (2, 'teapot', 0);

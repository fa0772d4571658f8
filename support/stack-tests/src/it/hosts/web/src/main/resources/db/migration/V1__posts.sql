create table post (id bigint primary key, title text, view_count bigint not null default 0);
create table comment (post_id bigint, created_at timestamptz);
insert into post values (1, 'First', 100), (2, 'Second', 0);
insert into comment values (1, now() - interval '1 hour'), (1, now() - interval '1 day'), (2, now() - interval '1 day');

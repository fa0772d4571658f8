spring:
  application:
    name: two-databases
rankcache:
  boards:
    sales:
      windows: all
      data-source: orders
      query: select product_id as id, sold_at as event_time, quantity as points from sale
      details: product
  views:
    product:
      table: product
    receipt:
      data-source: orders
      table: sale
  caches:
    product:
      query: select id, name from product

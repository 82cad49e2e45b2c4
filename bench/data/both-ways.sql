-- Procedure both_ways times a query in one process and in two.

CREATE PROCEDURE both_ways(name text, query text, at_most numeric DEFAULT 0.625) LANGUAGE sql AS $$
  CALL bench.query(name, query);
  CALL bench.query(name || ', two processes', query, name, at_most, workers => 1);
$$;

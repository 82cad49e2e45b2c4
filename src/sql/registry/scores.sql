-- Scoring one model on held-out rows. A column that the rows have lost is unknown.

CREATE OR REPLACE FUNCTION bayes_internal.evaluation_options(options jsonb) RETURNS jsonb LANGUAGE sql STABLE STRICT PARALLEL SAFE
    RETURN jsonb_strip_nulls(jsonb_build_object('weight', options -> 'weight', 'sampling_weight', options -> 'sampling_weight',
                                                'strict', false));
COMMENT ON FUNCTION bayes_internal.evaluation_options(jsonb) IS 'registry support: what evaluate takes from a recipe';

CREATE OR REPLACE FUNCTION bayes_internal.row_weight(options jsonb) RETURNS text LANGUAGE sql STABLE STRICT PARALLEL SAFE
    RETURN coalesce('source.' || quote_ident(coalesce(options ->> 'weight', options ->> 'sampling_weight')), '1') || '::float';
COMMENT ON FUNCTION bayes_internal.row_weight(jsonb) IS 'registry support: an expression for the weight of the alias "source"';

CREATE OR REPLACE FUNCTION bayes_internal.row_score(model text, metric text) RETURNS text LANGUAGE sql STABLE STRICT PARALLEL SAFE
    RETURN format($sql$%s(%s, source.*, '{"strict": false}')$sql$,
                  CASE metric WHEN 'rmse' THEN 'bayes_internal.squared_error' WHEN 'log_loss' THEN 'bayes_internal.class_loss'
                      ELSE 'bayes.log_likelihood' END, model);
COMMENT ON FUNCTION bayes_internal.row_score(text, text)
    IS 'registry support: an expression for the log likelihood, log loss or squared error of the alias "source"';

CREATE OR REPLACE FUNCTION bayes_internal.shard_evaluation(model bayes.model, source regclass, options jsonb, condition text)
    RETURNS jsonb LANGUAGE sql STRICT SET extra_float_digits = 3 SET search_path = pg_catalog, pg_temp AS $$
    SELECT bayes.merge_evaluation(part::bytea) FROM bayes.on_shards(source,
        format('bayes.evaluate_part(%L, source.*, %L)', model, bayes_internal.evaluation_options(options)), condition) part
$$;
COMMENT ON FUNCTION bayes_internal.shard_evaluation(bayes.model, regclass, jsonb, text)
    IS 'registry support: evaluate, on the held-out rows of shards';

CREATE OR REPLACE FUNCTION bayes.shard_score(model bayes.model, metric text, source regclass, options jsonb, condition text)
    RETURNS float8 LANGUAGE plpgsql STRICT SET extra_float_digits = 3 SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    w text := bayes_internal.row_weight(options);
BEGIN
    IF metric NOT IN ('log_likelihood', 'log_loss', 'rmse') THEN
        RETURN bayes_internal.shard_evaluation(model, source, options, condition) ->> metric;
    END IF;
    RETURN (SELECT CASE metric WHEN 'rmse' THEN sqrt(sum(sums[1]) / sum(sums[2])) ELSE sum(sums[1]) / sum(sums[2]) END
        FROM bayes.on_shards(source,
            format('ARRAY[pg_catalog.sum(%1$s OPERATOR(pg_catalog.*) %2$s), pg_catalog.sum(%1$s) FILTER (WHERE %2$s IS NOT NULL)]',
                   w, bayes_internal.row_score(quote_literal(model), metric)),
            format('(%s) AND %s OPERATOR(pg_catalog.>) 0', condition, w)) part,
        CAST(part AS float8[]) sums);
END $$;
COMMENT ON FUNCTION bayes.shard_score(bayes.model, text, regclass, jsonb, text)
    IS 'registry support: one metric of a model on the held-out rows of shards';

CREATE OR REPLACE FUNCTION bayes_internal.gate_evaluation(model bayes.model, source regclass, options jsonb, condition text, path text)
    RETURNS jsonb LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    query text := format('SELECT bayes.evaluate($1, source.*, %L) FROM %s source WHERE %s',
                         bayes_internal.evaluation_options(options), bayes.full_name(source), condition);
    evaluation jsonb;
BEGIN
    PERFORM set_config('search_path', path, true);
    EXECUTE query INTO evaluation USING model;
    RETURN evaluation;
END $$;
COMMENT ON FUNCTION bayes_internal.gate_evaluation(bayes.model, regclass, jsonb, text, text)
    IS 'registry support: evaluate, on held-out rows';

CREATE OR REPLACE FUNCTION bayes.gate_score(model bayes.model, metric text, source regclass, options jsonb, condition text, path text)
    RETURNS float8 LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    query text := format(
        'SELECT %s(pg_catalog.sum(w OPERATOR(pg_catalog.*) l) OPERATOR(pg_catalog./) pg_catalog.sum(w))
         FROM (SELECT %s, %s FROM %s source WHERE %s OFFSET 0) scores (w, l)
         WHERE w OPERATOR(pg_catalog.>) 0 AND l IS NOT NULL', CASE metric WHEN 'rmse' THEN 'pg_catalog.sqrt' END,
        bayes_internal.row_weight(options), bayes_internal.row_score('$1', metric), bayes.full_name(source), condition);
    score float8;
BEGIN
    IF metric NOT IN ('log_likelihood', 'log_loss', 'rmse') THEN
        RETURN bayes_internal.gate_evaluation(model, source, options, condition, path) ->> metric;
    END IF;
    PERFORM set_config('search_path', path, true);
    EXECUTE query INTO score USING model;
    RETURN score;
END $$;
COMMENT ON FUNCTION bayes.gate_score(bayes.model, text, regclass, jsonb, text, text)
    IS 'registry support: one metric of a model on held-out rows';

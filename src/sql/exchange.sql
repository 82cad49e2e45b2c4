-- Other tools' files, pictures and the report.

CREATE OR REPLACE FUNCTION bayes.import(content text, format text, options jsonb DEFAULT '{}') RETURNS bayes.model
    AS 'MODULE_PATHNAME', 'bayes_import' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION bayes.import(text, text, jsonb) IS 'the model in the text of a BIF, XMLBIF or JSON file';

CREATE OR REPLACE FUNCTION bayes.export(model bayes.model, format text, options jsonb DEFAULT '{}') RETURNS text
    AS 'MODULE_PATHNAME', 'bayes_export' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION bayes.export(bayes.model, text, jsonb) IS 'a model in a format that other tools read';

CREATE OR REPLACE FUNCTION bayes.report(model bayes.model, options jsonb DEFAULT '{}') RETURNS text
    AS 'MODULE_PATHNAME', 'bayes_report' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE COST 100000;
COMMENT ON FUNCTION bayes.report(bayes.model, jsonb) IS 'a model as one self-contained HTML page';

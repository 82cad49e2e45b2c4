-- Compares what each peer read, and what it wrote, with the network that was sent.
CREATE TABLE received (peer text, name text, format text, cells jsonb, content text);
\copy received FROM pyagrum.csv (FORMAT csv, ENCODING 'UTF8')
\copy received FROM bnlearn.csv (FORMAT csv, ENCODING 'UTF8')

-- A cell that either side lacks counts as 1.
CREATE FUNCTION largest_error(model bayes.model, cells jsonb) RETURNS float8 STRICT
RETURN (SELECT max(coalesce(abs(ours.probability - theirs.probability), 1))
        FROM bayes.tables(model) ours
        FULL JOIN jsonb_to_recordset(cells) theirs (variable text, given jsonb, state text, probability float8)
        USING (variable, given, state));

CREATE TABLE errors AS
SELECT peer, name, format, largest_error(model, cells) AS exported,
       largest_error(model, (SELECT jsonb_agg(t) FROM bayes.tables(bayes.import(content, format)) t)) AS imported
FROM received JOIN sent USING (name);
TABLE errors;

-- The peers write six or seven digits.
DO $$ BEGIN
  ASSERT (SELECT count(*) = 5 AND max(greatest(exported, imported)) < 2e-6 FROM errors), 'the networks differ';
END $$;

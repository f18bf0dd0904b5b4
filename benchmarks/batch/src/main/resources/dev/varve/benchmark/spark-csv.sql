-- Without a timestampFormat or dateFormat, Spark parses with the code of its casts, and not with a DateTimeFormatter.
CREATE OR REPLACE TEMPORARY VIEW load_files (ts TIMESTAMP, ${typed_columns})
USING csv OPTIONS (path '${raw}', header '${header}');

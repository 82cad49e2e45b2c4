# Joins the files of this folder into the extension's scripts, in build/:
#
#   install   preamble.sql, SQL_STORAGE,                     the declarations, rights.sql
#   update    preamble.sql, SQL_NEW_TYPES, updates/FROM.sql, the declarations, rights.sql
#
# Every file that has no other part to play is one of declarations. These say CREATE OR REPLACE, so
# the same text installs and updates, and what users have built on an object survives.

# Types that version 1.0 lacks.
SQL_NEW_TYPES = src/sql/registry/role_ref.sql
SQL_STORAGE = src/sql/types.sql $(SQL_NEW_TYPES) src/sql/registry/tables.sql

# Files that other declarations refer to come first, in this order, and the rest in that of their names.
SQL_FIRST = $(addprefix src/sql/,sources.sql scoring.sql learners/support.sql \
	registry/views.sql registry/locks.sql registry/models.sql registry/columns.sql)

SQL_UPDATES = $(wildcard src/sql/updates/*.sql)
SQL_DECLARATIONS = $(SQL_FIRST) $(filter-out src/sql/preamble.sql src/sql/rights.sql $(SQL_STORAGE) \
	$(SQL_FIRST) $(SQL_UPDATES),$(sort $(wildcard src/sql/*.sql src/sql/*/*.sql)))

# They are joined on every run, since no date shows that a file has been removed.
define join_sql
@mkdir -p $(@D)
@awk 'FNR == 1 && NR > 1 { print "\n---------- " FILENAME "\n" } 1' $(filter %.sql,$^) >$@.new
@mv $@.new $@
endef

build/bayes--$(EXTVERSION).sql: src/sql/preamble.sql $(SQL_STORAGE) $(SQL_DECLARATIONS) src/sql/rights.sql FORCE
	$(join_sql)

build/bayes--%--$(EXTVERSION).sql: src/sql/preamble.sql $(SQL_NEW_TYPES) src/sql/updates/%.sql \
	$(SQL_DECLARATIONS) src/sql/rights.sql FORCE
	$(join_sql)

database_name: bayes
# Put HOST:PORT/DATABASE after the @. The ten Xs make Superset ask for the password, so leave them.
sqlalchemy_uri: postgresql://dashboard:XXXXXXXXXX@
allow_file_upload: false
extra: {}
uuid: 937e96a9-89ee-594f-b66c-3bc85da1595c
version: 1.0.0

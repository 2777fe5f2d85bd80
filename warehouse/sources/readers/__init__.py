"""From input files to staged rows: grids, polygons, fire records and tables of regional means."""

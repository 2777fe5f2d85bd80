"""Gridded files: NetCDF and GRIB to monthly maps and regional means."""

-- Breeden et al. (2025), figure 1: the outlines of the regions.
SELECT region, is_group, is_included, coverage_pct, geometry_wkt
FROM vpd_regions
ORDER BY region

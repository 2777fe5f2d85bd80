-- Breeden et al. (2025), figure 7: variance of SST and of VPD in the SST-coupled and the VPD-only subspace.
SELECT field, subspace, lat, lon, variance, unit
FROM vpd_variance_maps
WHERE subspace <> 'all'
ORDER BY ALL
